"""English: WordNet, inflection, function words and a small tagger."""
