"""Finds every use of one symbol, by its kind, from the searches and the exposures."""
