"""The Search view: one query, one list of hits and one inspector, for cut-outs and for pages."""
