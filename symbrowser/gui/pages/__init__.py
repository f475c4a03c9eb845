"""The Pages view: find, review and count things on whole pages."""
