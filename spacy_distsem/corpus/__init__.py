"""Corpora: reading, tokens, keys, term matching and uses in context."""
