"""Q-learning on Sutton and Barto's cliff in JAX, 1,000 runs at once. Prints steps a second, without compiling."""

import time

import jax
import jax.numpy as jnp
import numpy as np

RUNS, STEPS = 1000, 10_000
ROWS, COLUMNS, START, TERMINAL = 4, 12, 36, 47
ALPHA, EPSILON = 0.5, 0.1


def cliff():
    landing, reward = np.zeros((ROWS * COLUMNS, 4), np.int32), np.zeros((ROWS * COLUMNS, 4), np.float32)
    for s in range(ROWS * COLUMNS):
        for a, (down, right) in enumerate([(-1, 0), (0, 1), (1, 0), (0, -1)]):
            to = min(max(s // COLUMNS + down, 0), ROWS - 1) * COLUMNS + min(max(s % COLUMNS + right, 0), COLUMNS - 1)
            landing[s, a], reward[s, a] = (START, -100) if START < to < TERMINAL else (to, -1)
    return jnp.asarray(landing), jnp.asarray(reward)


LANDING, REWARD = cliff()


def learn(agent, noise):
    """The low half of the random bits decides whether to explore, and the high half picks among the candidates."""
    q, s = agent
    row = q[s]
    candidates = jnp.where((noise & 0xFFFF) < int(EPSILON * 2**16), 1, (row == row.max()).astype(jnp.int32))
    wanted = ((noise >> 16).astype(jnp.int32) * candidates.sum()) >> 16
    a, passed = 0, 0
    for each in range(3):  # unrolled, which is faster than cumsum
        passed += candidates[each]
        a += (passed <= wanted).astype(jnp.int32)
    s_next, r = LANDING[s, a], REWARD[s, a]
    ended = s_next == TERMINAL
    target = r + jnp.where(ended, 0.0, q[s_next].max())
    return (q.at[s, a].add(ALPHA * (target - q[s, a])), jnp.where(ended, START, s_next)), r


def one_run(key):
    fresh = jnp.zeros((ROWS * COLUMNS, 4)), jnp.int32(START)
    (q, _), rewards = jax.lax.scan(learn, fresh, jax.random.bits(key, (STEPS,), jnp.uint32))
    return q, rewards


def main():
    all_runs, seconds = jax.jit(jax.vmap(one_run)), []
    for seed in range(4):
        began = time.perf_counter()
        q, _ = jax.block_until_ready(all_runs(jax.random.split(jax.random.key(seed), RUNS)))
        seconds.append(time.perf_counter() - began)
        assert abs(float(q[:, START].max(axis=1).mean()) + 13) < 0.1, "the runs did not learn the 13-step path"
    print(round(RUNS * STEPS / np.median(seconds[1:])))


if __name__ == "__main__":
    main()
