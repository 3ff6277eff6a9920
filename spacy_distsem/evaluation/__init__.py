"""Published benchmarks of word vectors."""
