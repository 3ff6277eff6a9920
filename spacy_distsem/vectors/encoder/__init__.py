"""Vectors for words in context, from a Hugging Face encoder that onnxruntime runs."""
