"""Plumbing that knows nothing of vectors: files, threads, signals and memory."""
