"""The ways to look through a collection: gallery, map, pages and counts."""
