"""The kinds of tile."""

GRASS, START, PIT, TERMINAL, ROCK = range(5)
KIND_NAMES = ("grass", "start", "pit", "terminal", "rock")
