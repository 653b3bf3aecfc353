"""What an expression may be, as far as the project's text can tell."""
