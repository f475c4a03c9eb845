"""All that a user decides about a collection, and the file that keeps it."""
