"""The guided tour, which drives the real views."""
