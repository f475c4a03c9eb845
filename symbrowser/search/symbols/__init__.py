"""Finds symbols on whole pages."""
