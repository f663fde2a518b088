import numpy as np

from algorithms.mdp import END, FALL
from simulator.world.format.parse import parse_level


def read(text):
    """A | separates lines."""
    return parse_level(text.replace("|", "\n"))


def dense_model(mdp):
    """The chances [s, a, s'] of going on, and the mean rewards [s, a]."""
    chances, rewards = np.zeros((mdp.size, mdp.actions, mdp.size)), np.zeros((mdp.size, mdp.actions))
    for s in mdp.states.tolist():
        for a in range(mdp.actions):
            for chance, m in mdp.branches(s, a):
                rewards[s, a] += chance * mdp.reward[s, m]
                if mdp.event[s, m] == FALL:
                    chances[s, a, mdp.starts + (s - s % mdp.layer if mdp.layer else 0)] += chance / len(mdp.starts)
                elif mdp.event[s, m] != END:
                    chances[s, a, mdp.landing[s, m]] += chance
    return chances, rewards
