"""What G6 knows of libraries: a table of facts, which plugins add to."""
