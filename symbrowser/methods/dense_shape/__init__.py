"""The default method for symbols."""
