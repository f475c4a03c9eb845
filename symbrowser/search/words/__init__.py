"""Finds words on whole pages."""
