"""Colours, text, numbers, shapes and widgets."""
