"""The files of a project, and the module names that they go by."""
