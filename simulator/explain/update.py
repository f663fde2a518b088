"""An update written out: what happened in words, and the arithmetic with each term marked."""

import math
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from algorithms.learning import q_learning, sarsa
from algorithms.learning.shared.exploration import DRIVEN
from algorithms.mdp import NONE
from algorithms.update import Backup, Formula, Step, Update, Write
from simulator.explain.numbers import bracketed, brief, place
from simulator.explain.rounding import Rounding, factor, rounding_for, shown_factor
from simulator.session.runner import Runner
from simulator.world.world import World

Role = Literal["ink", "quiet", "accent", "warning", "reward", "read", "chance", "written"]
Span = tuple[str, Role]  # a piece of text, and its colour
Line = list[Span]

MAX_TERMS = 4  # of a return; more are left out with "…"
UNKNOWN = "?"

_HOW = (
    "That looked best.",
    "It was exploring.",
    "It broke a tie at random.",
    "Its policy chose that.",
    "The move was drawn at random.",
    "That was your move.",
)


class Move(NamedTuple):
    """An estimate on its way from the old value to the target."""

    caption: Line
    old: str
    new: str
    target: str  # empty if the rule does not report it
    share: float | None  # of the way; None if it is hidden, or there is no way to go


class Working(NamedTuple):
    """A learner's update: `name`, and then each of the `steps`, which start with = or ≈."""

    name: str
    steps: list[Line]
    move: Move | None
    notes: list[Line]  # the most important first


def what_happened(world: World, step: Step, how: int) -> tuple[str, str]:
    """A headline, and why the action was chosen."""
    action, where = world.actions[step.a], place(world.cell(step.s))
    went = world.actions[step.outcome % len(world.actions)]
    if step.done and step.s_next == step.s:
        said = f"It took the exit at {where}"
    elif not any(action.direction):
        said = f"It stayed at {where}"
    elif went != action:
        said = f"It aimed {action.name} from {where} but slipped {went.name}"
    elif step.s_next == step.s and not (step.fell or step.done):
        said = f"It tried {action.name} at {where} and got nowhere"
    else:
        said = f"It went {action.name} from {where}"
    ending = " and fell" if step.fell else " and finished" if step.done else ""
    return f"{said}{ending}.", _HOW[how] + " The step cap ends the episode." * step.capped


def update_in_words(world: World, update: Update) -> tuple[str, str]:
    """`what_happened`, or which other move the update is about."""
    headline, reason = what_happened(world, update.step, update.how)
    if not (write := update.write) or (write.s == update.step.s and write.a in (NONE, update.step.a)):
        return headline, reason
    move = "" if write.a == NONE else f"{world.actions[write.a].name} at "
    return headline, f"The update is for {move}{place(world.cell(write.s))}."


def target_in_symbols(formula: Formula) -> Line:
    line: Line = [("= ", "ink"), *marked(formula.rewards, r"R[₀-₉ₙ]*", "reward")]
    if formula.future:
        line += [(f" + {formula.discount} ".replace("  ", " "), "ink"), (formula.future, "read")]
    return line


def marked(text: str, pattern: str, role: Role) -> Line:
    pieces = re.split(f"({pattern})", text)
    return [(piece, role if index % 2 else "ink") for index, piece in enumerate(pieces) if piece]


def _rewards(update: Update) -> float:
    return sum(each.weight * each.r for each in update.rewards) + update.more_rewards


def _worked_target(update: Update, rounding: Rounding) -> float:
    return rounding.shown(_rewards(update)) + shown_factor(update.discount) * rounding.shown(update.future)


def _moves_by_alpha(update: Update) -> bool:
    """Shared features and accumulating traces move an entry by more or less than α δ."""
    assert update.write
    old, new = update.write.old, update.write.new
    return math.isclose(new, old + update.alpha * (update.target - old), abs_tol=1e-12 * abs(old))


def _worked_new(update: Update, rounding: Rounding) -> float:
    assert update.write
    old = rounding.shown(update.write.old)
    return old + shown_factor(update.alpha) * (rounding.shown(update.target) - old)


@lru_cache(maxsize=8)
def rounding_of(update: Update) -> Rounding:
    if not (write := update.write):
        return Rounding(2)

    def adds_up(rounding: Rounding) -> int:
        if math.isnan(update.target):
            return 0
        moves = not _moves_by_alpha(update) or rounding.agrees(_worked_new(update, rounding), write.new)
        return moves + 2 * rounding.agrees(_worked_target(update, rounding), update.target)

    return rounding_for((write.old, write.new, update.target, update.future), adds_up)


def travelled(phase: float) -> float:
    """How much of its way the estimate has gone. It sets off halfway through a step's time, after the agent's move."""
    share = min(max((phase - 0.5) / 0.35, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def value_on_the_way(update: Update, phase: float) -> str:
    if not (write := update.write):
        return ""
    along = travelled(phase)
    return rounding_of(update).text(write.new if along == 1 else write.old + along * (write.new - write.old))


def working_of(update: Update, hidden: bool = False) -> Working:
    """If `hidden`, the target and the new value are question marks."""
    formula, rounding = update.formula, rounding_of(update)
    if len(update.rewards) > 1 and not update.reads:  # the episode has ended
        formula = formula._replace(future="")
    name = "target" if formula.rewards == "R" else "G"
    remarks: list[Line] = [[(update.remark, "quiet")]] if update.remark and not hidden else []
    symbols = [target_in_symbols(formula)] if formula.rewards else []
    if update.write is None:
        paid = ", ".join(brief(each.r) for each in update.waiting[-2 * MAX_TERMS :])
        so_far: Line = [("Rewards so far: " + "…, " * (len(update.waiting) > 2 * MAX_TERMS), "quiet"), (paid, "reward")]
        return Working(name, symbols, None, remarks + [so_far] * bool(paid))
    move = _move(update, rounding, hidden)
    if math.isnan(update.target):
        return Working(name, symbols, move, [[(f"The rule is {formula.change}.", "quiet")], *remarks])

    future: Line = []
    if formula.future:
        value = bracketed(rounding.text(update.future))
        future = [(f" + {factor(update.discount)} × ", "ink"), (value, "read")]
    steps = symbols
    if len(update.rewards) > 1:
        steps.append([("= ", "ink"), *_discounted_rewards(update), *future])
    if future or len(update.rewards) <= 1:
        steps.append([("= ", "ink"), (rounding.text(_rewards(update)), "reward"), *future])
    sign = rounding.sign(_worked_target(update, rounding), update.target)
    steps.append([(f"{sign} ", "ink"), (move.target, "ink")])

    notes = [_weighted_reads(update, rounding)] if len(update.reads) > 1 else []
    if formula.change and not hidden:
        error = rounding.text(rounding.shown(update.target) - rounding.shown(update.write.old))
        first, *rest = formula.change.split(";")
        notes += [[(each.strip(), "ink")] for each in (f"δ = {name} − old = {error};  {first}", *rest)]
    if (change := policy_change(update)) and not hidden:
        notes.insert(0, [("For this action, ", "quiet"), (change[1], "chance"), (".", "quiet")])
    if update.step.done and formula.future and not update.reads:
        notes.append([("Nothing follows the end, so its value is ", "quiet"), ("0", "read"), (".", "quiet")])
    return Working(name, steps, move, notes + remarks)


def policy_change(update: Update) -> tuple[Write, str] | None:
    """The chance of the action that the update is about, before and after its softmax preferences θ changed."""
    first = update.rewards[0] if update.rewards else update.step
    row = [each for each in update.other_writes if each.table == "θ" and each.s == first.s]
    if first.a not in (each.a for each in row):
        return None
    before, after = {each.a: each.old for each in reversed(row)}, {each.a: each.new for each in row}
    old, new = (1 / sum(math.exp(min(x - each[first.a], 700)) for x in each.values()) for each in (before, after))
    decimals = int(abs(new - old) < 0.01)
    return Write("π", first.s, first.a, old, new), f"π {old:.{decimals}%} → {new:.{decimals}%}"


def _move(update: Update, rounding: Rounding, hidden: bool) -> Move:
    assert update.write
    old, new, target = update.write.old, update.write.new, update.target
    alpha, gap = factor(update.alpha), target - old
    share = (new - old) / gap if math.isfinite(gap) and rounding.text(old) != rounding.text(target) else None
    if math.isnan(target) and new == old:
        words, share = "stays as it is:", None
    elif math.isnan(target):
        words, share = "changes:" if math.isnan(update.alpha) else f"changes, with α = {alpha}:", 1.0
    elif share is None and not hidden:
        words = "is already at its target:"
    elif _moves_by_alpha(update):
        words = f"moves α {rounding.sign(_worked_new(update, rounding), new)} {alpha} of the way:"
    else:
        words = f"moves towards it (α = {alpha}):"
    caption: Line = [(update.write.table, "written"), (f" {words}", "ink")]
    if hidden:
        return Move(caption, rounding.text(old), UNKNOWN, UNKNOWN, None)
    return Move(
        caption, rounding.text(old), rounding.text(new), "" if math.isnan(target) else rounding.text(target), share
    )


def _discounted_rewards(update: Update) -> Line:
    """Such as `−1 + 0.9 × (−1) + … + 0.59 × 10`."""
    rewards = update.rewards
    last = () if update.more_rewards else rewards[-1:]
    line: Line = []
    for each in rewards if len(rewards) <= MAX_TERMS else (*rewards[:2], None, *last):
        line += [(" + ", "ink")] if line else []
        if each is None:
            line.append(("…", "ink"))
            continue
        line += [(f"{factor(each.weight)} × ", "ink")] if each.weight != 1 else []
        line.append((bracketed(brief(each.r)) if line else brief(each.r), "reward"))
    return line


def _weighted_reads(update: Update, rounding: Rounding) -> Line:
    """Such as `9.1 = 0.9 × 10 + 0.1 × 1`. Equal values share a term."""
    weights: dict[float, float] = {}
    for each in sorted(update.reads, key=lambda each: -each.weight):
        if each.weight:
            value = rounding.shown(each.value)
            weights[value] = weights.get(value, 0.0) + each.weight
    sign = rounding.sign(sum(shown_factor(weight) * value for value, weight in weights.items()), update.future)
    line: Line = [(rounding.text(update.future), "read")]
    for value, weight in weights.items():
        line += [(" + " if line[1:] else f" {sign} ", "ink"), (factor(weight), "chance"), (" × ", "ink")]
        line.append((bracketed(rounding.text(value)), "read"))
    return line


def update_to_show(runner: Runner, pointed: int | None, foresee: bool = False) -> Update | Backup | None:
    """Its last, or a planner's backup of the state under the pointer.

    With `foresee`, a one-step rule that has not yet chosen its next action names the one that it is about to take.
    """
    update = runner.last_update()
    if (
        foresee
        and isinstance(update, Update)
        and not update.step.capped
        and (other := runner.update_under(sarsa.METHOD))
    ):
        if len(update.reads) != 1:
            return update
        is_tied = other.future == update.future and len(other.reads) == 1  # then the next action is a best one too
        return update._replace(a_next=other.a_next, reads=other.reads if is_tied else update.reads)
    if pointed is None or not runner.method.plans:
        return update
    return runner.backup_at(pointed) if runner.mdp.acts_in(pointed) else update


def changes_a_value(update: Update | Backup | None) -> bool:
    written = update.write if isinstance(update, Update) else update
    return written is not None and written.new != written.old


def latest_step(learner: Runner) -> tuple[str, str]:
    """`what_happened`, for a learner that may have no update to show for its latest move."""
    if held := learner.held_step():
        return what_happened(learner.world, held, DRIVEN)[0], "Its update waits for A′."
    return "The level has just changed." if learner.counters.steps else "Nothing has moved yet.", ""


def _in_short(update: Update, reads: str, gets: str) -> Line:
    assert update.write
    text = rounding_of(update).text
    leaning: Line = [(f" {reads} ", "quiet"), (text(update.future), "read"), (" and", "quiet")]
    return [*leaning * bool(update.reads), (f" {gets} ", "quiet"), (text(update.write.new), "written"), (".", "quiet")]


def rivals_update(rival: Runner, name: str) -> Line:
    """What the other learner made of the same driven move."""
    update = rival.last_update()
    if not isinstance(update, Update) or not update.write:
        return []
    late = ", a move behind," if rival.held_step() else ""
    old = rounding_of(update).text(update.write.old)
    return [(f"{name}{late}", "quiet"), *_in_short(update, "read", f"went from {old} to")]


def other_rule(learner: Runner) -> Line:
    """What SARSA would have made of Q-learning's step, or Q-learning of another's."""
    other = sarsa.METHOD if learner.method is q_learning.METHOD else q_learning.METHOD
    if not (update := learner.update_under(other)) or not update.write:
        return []
    draws = other is sarsa.METHOD and update.a_next != NONE and not update.step.done
    who = f"SARSA, with {learner.world.actions[update.a_next].name} next," if draws else other.title
    return [(f"{who} would", "quiet"), *_in_short(update, "read", "get")]
