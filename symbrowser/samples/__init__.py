"""Generated demonstration collections."""
