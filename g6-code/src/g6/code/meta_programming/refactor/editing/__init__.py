"""What refactorings that add and remove code share: a draft of the files, and its imports and exports."""
