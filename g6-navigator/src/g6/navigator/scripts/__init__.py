"""Plans written in Python: the calls a script can make, their types, and the run in Monty."""
