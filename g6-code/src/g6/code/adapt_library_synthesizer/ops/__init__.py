"""The block: its ops, their preconditions and their cases."""
