"""The Dictionary view: atoms, training and parameters."""
