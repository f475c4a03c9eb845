"""Collection + method + dictionary -> index -> hits: the path that every interface takes."""
