"""JSON plans: their files, their references, and their check and run."""
