"""Loads the code that a user has written, and keeps it from harming the run."""
