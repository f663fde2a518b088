"""What a key opens: dialogs, drawers and modes."""
