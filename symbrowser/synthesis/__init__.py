"""Drawing strokes and text, and distorting and degrading them."""
