"""Users' images, pages, labels and boxes."""
