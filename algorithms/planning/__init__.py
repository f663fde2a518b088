"""Methods that sweep a known model, one backup at a time (Sutton and Barto, chapter 4)."""
