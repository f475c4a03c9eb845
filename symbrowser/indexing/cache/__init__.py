"""What can be computed again, and how it lies on disk."""
