"""Sparse coding, dictionaries, mixtures and hidden Markov models."""
