"""What the window remembers between frames."""
