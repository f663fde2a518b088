"""How a runner stands, in one line."""

from simulator.explain.numbers import brief, count
from simulator.explain.verdict import path_text, prediction_line, verdict_line
from simulator.formatting import counted
from simulator.judging.targets import policy_name
from simulator.judging.verdicts import Verdict
from simulator.session.runner import Runner


def standing(runner: Runner, verdict: Verdict | None) -> str:
    """How good its policy is, and how far it has come."""
    counters = runner.counters
    if not counters.steps:
        return "not begun"
    result = _result(runner, verdict).replace("-", "−").replace("inf", "∞")
    done = _counted(counters.episodes, runner.unit)
    if runner.method.plans and runner.stopped:
        return f"{result}; settled in {done}"
    if runner.method.plans:
        return f"{result}; {done}, change {brief(counters.last_change, 2)}"
    if runner.stopped:
        return f"diverged after {done}"
    return f"{result}; {_counted(counters.falls, 'fall')} in {done}" if counters.falls else f"{result}; {done}"


def _result(runner: Runner, verdict: Verdict | None) -> str:
    if verdict is None:
        return path_text(runner.level, runner.greedy_path())
    if runner.method.target == "policy":
        estimates = runner.state_values(runner.mdp.starts).tolist()
        return prediction_line(policy_name(runner.settings), verdict.outcome, sum(estimates) / len(estimates))
    return verdict_line(runner.level, runner.greedy_path(), verdict.outcome, verdict.best_value)


def _counted(amount: int, noun: str) -> str:
    return f"{count(amount)} {noun}s" if amount >= 1e5 else counted(amount, noun)
