"""Scores for a set of vectors, always with the share of the test that they cover."""
