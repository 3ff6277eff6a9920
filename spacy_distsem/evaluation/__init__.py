"""Scores, baselines and statistical tests."""
