"""A plugin that adds a step, a mess, a delivery and a world."""
