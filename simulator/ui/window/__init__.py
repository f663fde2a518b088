"""The whole window: its layout, its keys and events, and the frame loop."""
