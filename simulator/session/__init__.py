"""One live run: its learners and planners, the timeline that rewinds them, and snapshots."""
