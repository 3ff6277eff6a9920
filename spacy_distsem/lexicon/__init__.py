"""WordNet figures, conceptual networks and semantic lexicons."""
