"""On-policy first-visit Monte Carlo control (section 5.4): wait for the end, then learn from the real returns."""

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import Agent, Step, Update
from algorithms.learning.episode import no_update, remember
from algorithms.learning.schedules import scheduled
from algorithms.mdp import Floats


@kernel
def update(agent: Agent, q: Floats, step: Step, a_next: int, gamma: float) -> Update:
    episode, terms = agent.episode, no_update()
    last = remember(agent, step, 0.0)
    if not (step.done or step.capped):
        return terms

    for t in range(last, -1, -1):
        agent.place[episode.s[t], episode.a[t]] = t  # ends at each pair's first visit
    future = 0.0 if step.done else q[step.s_next, a_next]
    rewards, discount = 0.0, 1.0
    for t in range(last, -1, -1):
        s, a = int(episode.s[t]), int(episode.a[t])
        rewards, discount = episode.value[t] + gamma * rewards, gamma * discount
        if agent.place[s, a] == t:
            target = rewards + discount * future
            alpha = scheduled(agent.rates.alpha, agent.now.episodes, agent.returns_seen[s, a])
            agent.returns_seen[s, a] += 1
            old = q[s, a]
            q[s, a] = old + alpha * (target - old)
            terms = Update(s, a, old, alpha, rewards, discount, future, target, q[s, a])
    agent.now.update_detail = last + 1
    return terms
