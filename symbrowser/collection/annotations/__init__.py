"""One reader for each format of box annotations. `collection.boxes` places what they read on the images."""
