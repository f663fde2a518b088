"""Eligibility traces (chapter 12), kept as a list of the live ones, so that a step costs the same on any map."""

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import Agent

FAINTEST = 1e-6  # a trace below this is dropped


@kernel
def mark(agent: Agent, s: int, a: int, alpha: float) -> None:
    """z ← z + x(s) when accumulating, z ← x(s) when replacing. For a table, x is 1 for this pair alone."""
    traces, now, features = agent.traces, agent.now, agent.table.features
    for k in range(features.x.shape[1]):
        feature, i = features.active[s, k], 0
        while i < now.traces and (traces.s[i] != feature or traces.a[i] != a):
            i += 1
        if i == now.traces:
            traces.s[i], traces.a[i], traces.value[i] = feature, a, 0.0
            now.traces += 1
        traces.value[i] = features.x[s, k] + (0.0 if agent.rates.replacing else traces.value[i])
        traces.alpha[i] = alpha


@kernel
def spread(agent: Agent, delta: float, fade: float) -> None:
    """w ← w + α δ z, with one δ for every trace; then z ← fade × z."""
    traces, kept = agent.traces, 0
    for i in range(agent.now.traces):
        feature, a, z, alpha = traces.s[i], traces.a[i], traces.value[i], traces.alpha[i]
        agent.table.weights[feature, a] += alpha * delta * z
        if abs(fade * z) >= FAINTEST:
            traces.s[kept], traces.a[kept], traces.value[kept], traces.alpha[kept] = feature, a, fade * z, alpha
            kept += 1
    agent.now.traces = kept


@kernel
def cut(agent: Agent) -> None:
    """z ← 0."""
    agent.now.traces = 0
