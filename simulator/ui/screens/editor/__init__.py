"""Editing the level while the agents go on learning."""
