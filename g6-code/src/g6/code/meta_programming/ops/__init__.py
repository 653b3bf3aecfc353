"""Parameters, replies, declarations and commands."""
