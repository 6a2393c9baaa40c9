"""The engine of the bundled voices, on NumPy and ONNX Runtime."""
