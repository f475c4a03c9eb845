"""The default method for words."""
