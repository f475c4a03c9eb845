"""The reader: a network that gives the probability of each letter along a line of writing."""
