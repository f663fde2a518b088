"""Methods that learn from experience: one update rule a file, all on the loop in `loop.py`."""
