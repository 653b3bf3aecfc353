"""One module's text: its tree, tokens and scopes, and edits to it."""
