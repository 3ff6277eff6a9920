"""Tests, intervals and agreement, on arrays of counts."""
