"""Pictures and films, made without a display."""
