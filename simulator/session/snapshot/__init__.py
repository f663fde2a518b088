"""A whole run in one file. docs/snapshots.md describes the format."""
