"""The parameters and replies of the ops."""
