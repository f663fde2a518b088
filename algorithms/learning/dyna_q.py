"""Dyna-Q (section 8.2): Q-learning from each real step, and again from steps remembered."""

from algorithms.engine.kernel import kernel
from algorithms.learning import q_learning
from algorithms.learning.agent import NONE, Agent, Step, Update
from algorithms.learning.dice import one_of
from algorithms.mdp import Floats


@kernel
def update(agent: Agent, q: Floats, step: Step, alpha: float, gamma: float) -> Update:
    model, now, s, a = agent.model, agent.now, step.s, step.a
    terms = q_learning.update(q, s, a, step.r, step.s_next, step.done, alpha, gamma)

    # Model(S, A) ← R, S′: the latest outcome, as if the world were deterministic.
    if agent.place[s, a] == NONE:
        agent.place[s, a] = now.model
        now.model += 1
    i = int(agent.place[s, a])
    model.s[i], model.a[i], model.value[i], model.alpha[i] = s, a, step.r, alpha
    agent.model_next[s, a] = NONE if step.done else step.s_next

    for _ in range(agent.rates.planning_steps):
        i = one_of(now, now.model)
        s, a = int(model.s[i]), int(model.a[i])
        s_next = int(agent.model_next[s, a])
        q_learning.update(q, s, a, model.value[i], s_next, s_next == NONE, model.alpha[i], gamma)
    return terms
