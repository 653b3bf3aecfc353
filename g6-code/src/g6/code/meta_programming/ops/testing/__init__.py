"""The op `test_edit`: a refactoring, with the project's own tests."""
