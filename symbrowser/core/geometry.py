"""Places in an image: (x, y) in its own pixels, from the top left."""

from typing import NamedTuple

from symbrowser.core.arrays import Image


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def crop(self, image: Image) -> Image:
        """Return the part of the box that lies inside the image."""
        bottom, right = max(self.y + self.height, 0), max(self.x + self.width, 0)
        return image[max(self.y, 0) : bottom, max(self.x, 0) : right]
