"""Making the calls of a plan: the journal, resuming and rollback."""
