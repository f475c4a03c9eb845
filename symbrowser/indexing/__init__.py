"""From a collection to what can be searched: its manifest, dictionary and codes, all cached."""
