"""Parakeet in ONNX Runtime: a FastConformer encoder and a token-and-duration transducer."""
