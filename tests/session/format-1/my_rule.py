def update(q, s, a, r, s_next, done, alpha, gamma):
    q[s, a] += alpha * (r + (0.0 if done else gamma * q[s_next].max()) - q[s, a])
