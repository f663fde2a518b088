"""What keys and buttons do to the window's state."""
