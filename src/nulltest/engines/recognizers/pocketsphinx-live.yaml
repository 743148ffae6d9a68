id: pocketsphinx-live
label: PocketSphinx, streaming
adapter: nulltest.engines.recognizers.sphinx_live:LiveSphinx
english_only: true
license: BSD-2-Clause
remedy: "PocketSphinx is an extra. Run: pip install 'nulltest[pocketsphinx]'"
caveat: A classical recognizer with only its first, streaming pass. It is far less accurate than any in production.
