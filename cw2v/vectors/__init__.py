"""Vectors by key, and the questions that they answer."""

from cw2v.vectors.keyed_vectors import KeyedVectors

__all__ = ["KeyedVectors"]
