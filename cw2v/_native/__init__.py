"""Cython extensions: arrays in, arrays out. Callers check what they pass; nothing here checks bounds."""
