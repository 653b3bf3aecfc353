"""How an op is declared, found, permitted and called. Nothing here imports the rest of core."""
