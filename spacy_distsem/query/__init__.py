"""Corpus queries and the concordances that they yield."""
