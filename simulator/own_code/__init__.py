"""Turns a user's `update`, `Agent` or `sweep` into a method, and keeps its mistakes from harming the run."""
