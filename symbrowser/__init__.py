"""Find graphical symbols and handwritten words by example."""
