"""n-step SARSA (section 7.2): wait for n real rewards before leaning on an estimate."""

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import Agent, Step, Update
from algorithms.learning.episode import no_update, remember
from algorithms.mdp import Floats


@kernel
def update(agent: Agent, q: Floats, step: Step, a_next: int, alpha: float, gamma: float) -> Update:
    episode, now, terms = agent.episode, agent.now, no_update()
    end = remember(agent, step, alpha) + 1
    due = end if step.done or step.capped else end - agent.rates.n + 1  # at the end, every step left is due
    for tau in range(now.settled_steps, due):
        rewards, discount = 0.0, 1.0
        for t in range(tau, end):
            rewards += discount * episode.value[t]
            discount *= gamma
        future = 0.0 if step.done else q[step.s_next, a_next]
        target = rewards + discount * future
        s, a, alpha = int(episode.s[tau]), int(episode.a[tau]), episode.alpha[tau]
        old = q[s, a]
        q[s, a] = old + alpha * (target - old)
        if terms.s < 0:
            terms = Update(s, a, old, alpha, rewards, discount, future, target, q[s, a])
            now.update_detail = end - tau
        now.settled_steps = tau + 1
    return terms
