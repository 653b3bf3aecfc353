"""What a project's own tests observe about doubted places, and whether they vouch for an edit."""
