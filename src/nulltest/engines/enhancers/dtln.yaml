id: dtln
label: DTLN
adapter: nulltest.engines.enhancers.dtln:Dtln
weights: pinned:models/dtln/
license: MIT
trained_on: DNS Challenge 1
caveat: The author's two streaming graphs. They come with no reference output to check the adapter against.
