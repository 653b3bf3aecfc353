"""Extract function: selection, analysis, validation, text and checks, in that order."""
