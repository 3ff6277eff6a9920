"""Multiword expressions: discovery, matching and compositionality."""
