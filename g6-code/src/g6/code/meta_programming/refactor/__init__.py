"""The refactorings, and the last steps that they share."""
