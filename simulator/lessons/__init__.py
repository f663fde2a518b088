"""Lessons: files of scenes, the runs that they set up, and the numbers that their captions quote."""
