"""The Evaluate view: scores on the open collection, and the papers' studies."""
