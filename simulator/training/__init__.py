"""Runs: learners and planners at work, their history, rewind, snapshots and experiments."""
