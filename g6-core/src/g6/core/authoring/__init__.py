"""What a plugin author uses: the scaffold and the conformance checks."""
