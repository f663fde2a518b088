"""Reads and writes the text of a level. docs/levels.md describes the format."""
