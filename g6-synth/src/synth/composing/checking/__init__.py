"""The verifier pieces. They are inlined into `verify.py`, and share no code with the oracles."""
