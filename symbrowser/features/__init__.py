"""From an image to arrays that describe it."""
