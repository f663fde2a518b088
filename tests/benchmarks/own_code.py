"""What Cliffwalk adds to a user's plain Python: its time, against the same code in a bare loop over lists."""

import random
import time
import warnings

import numpy as np

from simulator import api
from simulator.own_code.sweep_function import transitions_of

EPISODES = 20_000


class WithLists:
    """About the cheapest agent that learns."""

    def __init__(self, states, actions):
        self.q, self.dice = [[0.0] * actions for _ in range(states)], random.Random(0)

    def act(self, s):
        row = self.q[s]
        return self.dice.randrange(4) if self.dice.random() < 0.1 else row.index(max(row))

    def learn(self, s, a, r, s_next, done):
        self.q[s][a] += 0.5 * (r + (0.0 if done else max(self.q[s_next])) - self.q[s][a])


class WithArrays:
    def __init__(self, states, actions):
        self.q, self.rng = np.zeros((states, actions)), np.random.default_rng(0)

    def act(self, s):
        return self.rng.integers(4) if self.rng.random() < 0.1 else self.q[s].argmax()

    def learn(self, s, a, r, s_next, done):
        self.q[s, a] += 0.5 * (r + (0.0 if done else self.q[s_next].max()) - self.q[s, a])


def sweep(v, P, gamma):  # noqa: N803
    for s in P:
        v[s] = max(sum(p * (r + gamma * v[s_next] * (not end)) for p, s_next, r, end in P[s][a]) for a in P[s])


def bare_agent(level, kind):
    table, agent, steps = transitions_of(level), kind(level.mdp.size, 4), 0
    for _ in range(EPISODES):
        s, done = int(level.mdp.starts[0]), False
        while not done:
            a = agent.act(s)
            u = random.random() if len(table[s][a]) > 1 else 0
            for chance, s_next, r, done in table[s][a]:  # noqa: B007
                if (u := u - chance) < 0:
                    break
            agent.learn(s, a, r, s_next, done)
            s, steps = s_next, steps + 1
    return steps


def bare_sweeps(level, sweeps):
    table, v = transitions_of(level), np.zeros(level.mdp.size)
    for _ in range(sweeps):
        sweep(v, table, level.settings.gamma)
    return sweeps * len(level.mdp.states)


def trained(level, algorithm):
    return api.train(level, algorithm=algorithm, episodes=EPISODES).runs[0].steps


def microseconds(work, *arguments):
    """A step, as the best of three."""
    times = []
    for _ in range(3):
        began = time.process_time()
        steps = work(*arguments)
        times.append(1e6 * (time.process_time() - began) / steps)
    return min(times)


def rows():
    warnings.simplefilter("ignore")
    for name, code in [
        *((name, kind) for name in ("cliff", "book") for kind in (WithLists, WithArrays)),
        ("frozen-lake-8x8", sweep),
    ]:
        level = api.load_level(name)
        bare = microseconds(bare_sweeps, level, 200) if code is sweep else microseconds(bare_agent, level, code)
        ours = microseconds(trained, level, code)
        yield f"{code.__name__} on {name}", f"{ours:.2f} µs a step", f"a bare loop: {bare:.2f}", f"{bare / ours:.2f}×"


if __name__ == "__main__":
    print(*(" | ".join(row) for row in rows()), sep="\n")
