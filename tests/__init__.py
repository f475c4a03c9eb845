"""A regular package, or the stray `tests` that Hershey-Fonts installs would shadow it."""
