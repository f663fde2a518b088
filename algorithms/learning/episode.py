"""The steps of the current episode, for rules that update later than they move."""

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import NONE, Agent, Step, Update


@kernel
def remember(agent: Agent, step: Step, alpha: float) -> int:
    """Add a step, and return its time t."""
    episode, t = agent.episode, agent.now.episode
    episode.s[t], episode.a[t], episode.value[t], episode.alpha[t] = step.s, step.a, step.r, alpha
    agent.now.episode = t + 1
    return t


@kernel
def no_update() -> Update:
    return Update(NONE, 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
