"""The Search view: collection, query, results and inspector."""
