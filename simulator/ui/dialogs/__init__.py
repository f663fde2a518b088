"""Dialogs, which lie over the window and report a choice through a callback."""
