"""Retrieval methods, each composed from features, learning and matching."""
