"""Exact answers for a world, and how a run measures up to them."""
