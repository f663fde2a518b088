"""The map, with values, paths and the agent on it."""
