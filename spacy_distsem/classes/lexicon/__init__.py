"""Classes from a semantic lexicon, such as USAS or WordNet's supersenses."""
