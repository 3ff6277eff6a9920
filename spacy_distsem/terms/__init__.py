"""Vectors for technical terms from few contexts (Meyer et al.)."""
