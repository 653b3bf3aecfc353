"""What the names of a project mean, and where each is used. It answers questions, and edits nothing."""
