"""Policy iteration (section 4.3): evaluate the policy, make it greedy, and repeat until it stays as it is."""

from dataclasses import dataclass

from algorithms.greedy import best_value, count_at_least
from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Mdp
from algorithms.memory import POLICY, Flag, Record
from algorithms.method import PLANNING, Method
from algorithms.planning import policy_evaluation
from algorithms.planning.bellman import NOISE, Report, look_ahead, takes_best_action
from algorithms.planning.counters import Counters
from algorithms.update import Backup, Formula

# With γ = 1 a policy that never finishes has no finite value, so one evaluation may not go on for ever.
MAX_EVALUATION_SWEEPS = 200


@dataclass
class Phase(Record):
    improving: Flag = 0  # or else evaluating
    was_improving: Flag = 0  # in the last backup
    sweeps: int = 0  # of this evaluation
    switched: int = 0  # states whose action changed in the latest improvement


@kernel
def backup(
    mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, q: Floats, policy: Floats, phase: Phase, tolerance: float
) -> float:
    phase.was_improving = phase.improving
    if not phase.improving:
        return policy_evaluation.backup(mdp, v, v_start, gamma, s, q, policy)
    look_ahead(mdp, v, v_start, gamma, s, q)
    if improve(policy, q, s, tolerance + NOISE * abs(v[s])):
        phase.switched += 1
    return float(v[s])


@kernel
def improve(policy: Floats, q: Floats, s: int, tolerance: float) -> bool:
    """Make π(·|s) greedy, unless it is already: so equal actions never flip. Returns whether it changed."""
    for a in range(q.shape[1]):
        if policy[s, a] > 0 and q[s, a] < best_value(q, s) - tolerance:
            make_greedy(policy, q, s, tolerance)
            return True
    return False


@kernel
def make_greedy(policy: Floats, q: Floats, s: int, tolerance: float) -> None:
    """Share π(·|s) equally among the best actions."""
    good_enough = best_value(q, s) - tolerance
    best_actions = count_at_least(q, s, good_enough)
    for a in range(q.shape[1]):
        policy[s, a] = 1 / best_actions if q[s, a] >= good_enough else 0.0


@kernel
def after_sweep(counters: Counters, phase: Phase, threshold: float) -> None:
    if phase.improving:
        counters.stopped = 1 if phase.switched == 0 and phase.sweeps <= MAX_EVALUATION_SWEEPS else 0
        counters.improvements += 1
        phase.improving = phase.sweeps = 0
    else:
        phase.sweeps += 1
        if counters.last_change <= threshold or phase.sweeps > MAX_EVALUATION_SWEEPS:
            phase.improving, phase.switched = 1, 0


def on_change(phase: Phase, replaced: bool) -> None:
    """Evaluating the old policy would only bring its values back, so replaced values lead to an improvement."""
    phase.improving = phase.switched = int(replaced)
    phase.sweeps = 0


def explain(report: Report, policy: Floats, phase: Phase, counters: Counters) -> Backup:
    remark = f"Improvements so far: {counters.improvements:,}."
    if not phase.was_improving:
        return policy_evaluation.explain(report, policy)._replace(doing="Evaluating", remark=remark)
    formula, unchanged = Formula("V(s′)", "π(s)", "r", change="argmax"), report.backup.old
    return takes_best_action(report)._replace(formula=formula, new=unchanged, doing="Improving", remark=remark)


METHOD = Method(
    name="policy-iteration",
    title="Policy iteration",
    summary="evaluate, improve, repeat",
    section="4.3",
    family="planning",
    target="optimal",
    table="V",
    rule=backup,
    formula=policy_evaluation.METHOD.formula,
    explain=explain,
    pseudocode=(
        "Until V settles: V(s) ← Σ π(a|s) q(s,a)",
        "For each s: π(s) ← argmax q(s,a)",
        "Stop if π did not change",
    ),
    settings=PLANNING,
    memory={"policy": POLICY, "phase": Phase},
    greedy_in="policy",
    after_sweep=after_sweep,
    on_change=on_change,
)
