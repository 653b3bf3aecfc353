"""Code that is inlined into `verify.py`, so it imports only the standard library and itself."""
