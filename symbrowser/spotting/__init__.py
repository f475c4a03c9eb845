"""Searching whole pages."""
