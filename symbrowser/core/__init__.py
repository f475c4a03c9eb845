"""Protocols and plain data that every other package shares."""
