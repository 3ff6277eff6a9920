"""The senses of a word, induced from its uses."""
