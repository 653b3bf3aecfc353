"""Attempts and tasks in the formats that trainers read."""
