"""Training a space on a corpus."""
