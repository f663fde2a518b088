"""Sizes the slices of a long piece of work."""


class Stride:
    """How many steps to take in one call, so that the call lasts about as long as wanted."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.steps = seconds, 16

    def took(self, steps: int, seconds: float) -> None:
        if steps >= self.steps or seconds > self.seconds:
            self.steps = max(1, int(min(4 * self.steps, steps * self.seconds / max(seconds, 1e-9))))
