"""Semantic classes and senses, clustered or taught."""
