"""A plugin that adds a part and a world."""
