"""An update written out: what happened in words, and the arithmetic with each term marked."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from algorithms.learning import q_learning, sarsa
from algorithms.learning.shared.exploration import DRIVEN
from algorithms.mdp import NONE
from algorithms.update import ActionValue, Backup, Branch, Formula, Step, Update, Write
from simulator.explain.numbers import bracketed, brief, number, place
from simulator.session.runner import Runner
from simulator.world.world import Cell, World

Role = Literal["ink", "quiet", "accent", "result", "warning", "reward", "read", "chance", "written"]
Span = tuple[str, Role]  # a piece of text, and its colour
Line = list[Span]

MAX_DECIMALS = 4
MAX_TERMS = 4  # of a return; more are left out with "…"
UNKNOWN = "?"

_HOW = (
    "That looked best.",
    "It was exploring.",
    "It broke a tie by lot.",
    "Its policy chose that.",
    "The move was drawn at random.",
    "That was your move.",
)


class Rounding(NamedTuple):
    """How the values of one update are written, in the panel and on the map."""

    decimals: int

    def text(self, value: float) -> str:
        """With no trailing zeros. Tiny values keep two digits."""
        if self.decimals > MAX_DECIMALS or abs(value) >= 1e9:
            return brief(value, 2)
        text = number(value, self.decimals)
        return text.rstrip("0").rstrip(".") if "." in text else text

    def shown(self, value: float) -> float:
        """The number that a reader sees."""
        return _parsed(self.text(value)) if math.isfinite(value) else value

    def agrees(self, worked: float, value: float) -> bool:
        """Whether a reader who has worked this out would round it to the value as shown."""
        return self.text(value) in (self.text(worked * (1 + nudge)) for nudge in (-1e-12, 1e-12))

    def sign(self, worked: float, value: float) -> str:
        return "=" if self.agrees(worked, value) else "≈"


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
    notes: list[Line]


class Product(NamedTuple):
    """One outcome's term in a planner's sum."""

    factors: Line
    value: float  # as shown


class Bar(NamedTuple):
    name: str
    weight: str  # empty unless the actions are averaged
    value: float
    counts: bool


class Sum(NamedTuple):
    """A planner's backup: the sum for its main action, and the value of each action."""

    caption: str
    products: list[Product]
    total: str
    bars: list[Bar]


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def _parsed(text: str) -> float:
    return float(text.replace("−", "-"))


def factor(value: float) -> str:
    """A chance, a step size or a discount."""
    return brief(value, 4 if value > 0.99 else 3 if value >= 0.01 else 2)


def _factor(value: float) -> float:
    return _parsed(factor(value))


def _rounding(values: Sequence[float], adds_up: Callable[[Rounding], bool]) -> Rounding:
    """About three digits, or up to two more if only then the arithmetic comes out as shown."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0.0) or 1.0
    least = max(int(largest < 1000), 2 - math.floor(math.log10(largest)))
    if largest >= 0.005:
        least = min(least, MAX_DECIMALS)
    choices = [Rounding(each) for each in range(least, min(least + 2, MAX_DECIMALS) + 1)]
    return next(filter(adds_up, choices), Rounding(least))


# A learner's update


def what_happened(world: World, step: Step, how: int) -> tuple[str, str]:
    """A headline, and why the action was chosen."""
    action, where = world.actions[step.a], place(world.cell(step.s))
    went = world.actions[step.outcome % len(world.actions)]
    if not any(action.direction):
        said = f"It stayed at {where}"
    elif went != action:
        said = f"It aimed {action.name} from {where} but slipped {went.name}"
    elif step.s_next == step.s and not (step.fell or step.done):
        said = f"It tried {action.name} at {where} and got nowhere"
    else:
        said = f"It went {action.name} from {where}"
    ending = " and fell" if step.fell else " and finished" if step.done else ""
    return f"{said}{ending}.", _HOW[how] + " The step cap ends the episode." * step.capped


def target_in_symbols(formula: Formula) -> Line:
    line: Line = [("= ", "ink"), *_marked(formula.rewards, r"R[₀-₉ₙ]*", "reward")]
    if formula.future:
        line += [(f" + {formula.discount} ".replace("  ", " "), "ink"), (formula.future, "read")]
    return line


def _marked(text: str, pattern: str, role: Role) -> Line:
    pieces = re.split(f"({pattern})", text)
    return [(piece, role if index % 2 else "ink") for index, piece in enumerate(pieces) if piece]


def _rewards(update: Update) -> float:
    return sum(each.weight * each.r for each in update.rewards) + update.more_rewards


def _worked_target(update: Update, rounding: Rounding) -> float:
    return rounding.shown(_rewards(update)) + _factor(update.discount) * rounding.shown(update.future)


def _moves_by_alpha(update: Update) -> bool:
    """Shared features and accumulating traces move an entry by more or less than α δ."""
    assert update.write
    old, new = update.write.old, update.write.new
    return math.isclose(new, old + update.alpha * (update.target - old), abs_tol=1e-12 * abs(old))


def _worked_new(update: Update, rounding: Rounding) -> float:
    assert update.write
    old = rounding.shown(update.write.old)
    return old + _factor(update.alpha) * (rounding.shown(update.target) - old)


@lru_cache(maxsize=8)
def rounding_of(update: Update | Backup) -> Rounding:
    if isinstance(update, Backup):
        main = update.actions[update.main_action]
        values = [main.value, *(each.value for each in main.branches)]
        return _rounding(values, lambda each: each.agrees(sum(p.value for p in _products(update, each)), main.value))
    if not (write := update.write):
        return Rounding(2)

    def adds_up(rounding: Rounding) -> bool:
        if math.isnan(update.target):
            return True
        moves = not _moves_by_alpha(update) or rounding.agrees(_worked_new(update, rounding), write.new)
        return moves and rounding.agrees(_worked_target(update, rounding), update.target)

    return _rounding((write.old, write.new, update.target, update.future), adds_up)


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
    name = "target" if formula.rewards == "R" else "G"
    remarks: list[Line] = [[(update.remark, "quiet")]] if update.remark and not hidden else []
    symbols = [target_in_symbols(formula)] if formula.rewards else []
    if update.write is None:
        return Working(name, symbols, None, remarks)
    move = _move(update, rounding, hidden)
    if math.isnan(update.target):
        return Working(name, symbols, move, remarks)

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
        notes.append([(f"δ = {name} − old = {error};  {formula.change}", "ink")])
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
    if math.isnan(target):
        words, share = f"changes, with α = {alpha}:", 1.0
    elif share is None and not hidden:
        words = "is already there:"
    elif _moves_by_alpha(update):
        about = "" if rounding.agrees(_worked_new(update, rounding), new) else "about "
        words = f"moves {about}α = {alpha} of the way:"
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
    sign = rounding.sign(sum(_factor(weight) * value for value, weight in weights.items()), update.future)
    line: Line = [(rounding.text(update.future), "read")]
    for value, weight in weights.items():
        line += [(" + " if line[1:] else f" {sign} ", "ink"), (factor(weight), "chance"), (" × ", "ink")]
        line.append((bracketed(rounding.text(value)), "read"))
    return line


# A planner's backup


def _distinct(branches: Iterable[Branch]) -> list[Branch]:
    """Those that come to the same thing are joined."""
    joined: dict[tuple[int, float, int], Branch] = {}
    for each in branches:
        first = joined.get(key := (each.landing, each.r, each.event))
        joined[key] = first._replace(chance=first.chance + each.chance) if first else each
    return list(joined.values())


def _averages(backup: Backup) -> bool:
    return "π(a|s)" in backup.formula.change


def outcomes_of(backup: Backup) -> list[Branch]:
    """All that its new value leans on: the outcomes of the best action, or of the policy's actions."""
    if not _averages(backup):
        return _distinct(backup.actions[backup.main_action].branches)
    taken = (action for action in backup.actions if action.weight)
    return _distinct(each._replace(chance=action.weight * each.chance) for action in taken for each in action.branches)


def backup_in_symbols(formula: Formula) -> Line:
    return [
        (formula.estimate, "written"),
        (" ← ", "ink"),
        *_marked(f"{formula.change} Σ ".lstrip(), r"π\(a\|s\)", "chance"),
        ("p", "chance"),
        (" [", "ink"),
        ("r", "reward"),
        (" + γ ", "ink"),
        (formula.future, "read"),
        ("]", "ink"),
    ]


def _products(backup: Backup, rounding: Rounding) -> list[Product]:
    def product(each: Branch) -> Product:
        factors: Line = [(factor(each.chance), "chance"), (" × [", "ink"), (rounding.text(each.r), "reward")]
        factors += [(f" + {factor(backup.gamma)} × ", "ink"), (bracketed(rounding.text(each.value)), "read")]
        worth = rounding.shown(each.r) + _factor(backup.gamma) * rounding.shown(each.value)
        return Product([*factors, ("]", "ink")], rounding.shown(_factor(each.chance) * worth))

    return [product(each) for each in _distinct(backup.actions[backup.main_action].branches)]


def sum_of(world: World, backup: Backup) -> Sum:
    rounding, main, averages = rounding_of(backup), backup.main_action, _averages(backup)
    products, value, action = _products(backup, rounding), backup.actions[main].value, world.actions[main]
    about = "" if rounding.agrees(sum(each.value for each in products), value) else "≈ "
    bars = [
        Bar(action.name, factor(each.weight) * averages, each.value, each.weight > 0)
        for action, each in zip(world.actions, backup.actions, strict=True)
    ]
    caption = f"going {action.name}" if any(action.direction) else "staying"
    return Sum(caption, products, about + rounding.text(value), bars)


def backup_in_words(world: World, backup: Backup, hidden: bool = False) -> Line:
    """Such as `Backing up [0, 2]: V goes from 0 to 0.72.`"""
    rounding, symbol = rounding_of(backup), backup.formula.estimate[0]
    old, new = rounding.text(backup.old), rounding.text(backup.new)
    if symbol == "π":
        best = [action.name for action, each in zip(world.actions, backup.actions, strict=True) if each.weight]
        result = "all moves tie" if len(best) == len(world.actions) else f"{' or '.join(best)} is best"
    else:
        name = "V" if symbol == "V" else f"max {symbol}"
        result = f"{name} stays {old}" if old == new else f"{name} goes from {old} to {new}"
    heading = f"{backup.doing} {place(world.cell(backup.s))}"
    return [(heading, "written")] if hidden else [(f"{heading}: ", "written"), (f"{result}.", "ink")]


def sum_over_outcomes(action: ActionValue, gamma: float, decimals: int) -> str:
    """On one line, such as `0.8 [0 + 0.9×1] + 0.1 [0 + 0.9×0.5] + …`, the intended move first."""

    def term(branch: Branch) -> str:
        return f"{brief(branch.r)} + {brief(gamma)}×{bracketed(Rounding(decimals).text(branch.value))}"

    if len({each.landing for each in action.branches}) == 1:  # a sure move, or the exit from a terminal
        return term(action.branches[0])
    return " + ".join(f"{brief(each.chance, 3)} [{term(each)}]" for each in action.branches)


# What a runner has to show


def update_to_show(runner: Runner, pointed: Cell | None, foresee: bool = False) -> Update | Backup | None:
    """Its last, or a planner's backup of the cell under the pointer.

    With `foresee`, a one-step rule that has not yet chosen its next action names the one that it is about to take.
    """
    update = runner.last_update()
    if (
        foresee
        and isinstance(update, Update)
        and not update.step.capped
        and (other := runner.update_under(sarsa.METHOD))
    ):
        return update._replace(a_next=other.a_next)
    if pointed is None or not runner.method.plans:
        return update
    s = runner.world.state_at(pointed)
    return runner.backup_at(s) if runner.mdp.acts_in(s) else update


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
