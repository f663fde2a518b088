"""Runs the same source as plain Python or compiled by Numba. A student can skip this folder."""
