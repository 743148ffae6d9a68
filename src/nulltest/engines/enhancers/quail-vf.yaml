id: quail-vf
label: Quail VF 2.2 L
adapter: nulltest.engines.enhancers.quail:Quail
weights: ai-coustics:quail-vf-2.2-l-16khz
secrets:
  license_key: AIC_SDK_LICENSE
license: Proprietary (ai-coustics). It may not be used to make or train competing models
caveat: >-
  The adapter has never met a real model or key. The SDK runs on this machine, but keeps a session with its
  maker. Check that your licence lets you publish results.
remedy: "It runs with a licence from ai-coustics, after: pip install 'nulltest[ai-coustics]'"
