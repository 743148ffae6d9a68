id: dpdfnet
label: DPDFNet-2
adapter: nulltest.engines.enhancers.dpdfnet:DpdfNet
weights: hub-file:Ceva-IP/DPDFNet/onnx/dpdfnet2.onnx
license: Apache-2.0
caveat: >-
  The adapter matches the maker's streaming code on a stand-in graph, but has never met the real weights,
  which are not pinned.
