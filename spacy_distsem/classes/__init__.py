"""Semantic classes: clustered, taught by coded rows, or read from a lexicon."""
