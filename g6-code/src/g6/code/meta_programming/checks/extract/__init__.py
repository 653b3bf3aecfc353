"""Checks of an extraction. They see the two texts and Python's compiler, and none of the analysis."""
