"""Runs with no window: training to the end, many seeds, comparisons and their statistics."""
