"""The mathematics, on plain arrays, in the notation of Sutton and Barto's *Reinforcement Learning*, 2nd edition.

s, a, r            a state, an action and the reward that followed
s_next, a_next     S′ and A′
done               S′ is terminal, so nothing follows it
capped             the episode was cut short at S′, which keeps its value
q[s, a], v[s]      action values and state values
alpha, gamma, lam  α, γ and λ
"""
