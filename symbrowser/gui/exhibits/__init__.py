"""One view for each kind of exhibit."""
