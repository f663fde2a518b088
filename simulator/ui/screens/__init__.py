"""Drawers and modes, which work on the live run."""
