"""From two descriptions to a similarity."""
