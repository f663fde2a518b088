"""The task in one line, made from a level's rules."""

from collections.abc import Sequence
from functools import lru_cache

from simulator.explain.names import listed, sentence
from simulator.explain.numbers import brief
from simulator.formatting import counted
from simulator.judging.targets import policy_name
from simulator.settings import RandomReward, Settings
from simulator.world.level import Level
from simulator.world.tiles import CHEST, DOOR, GRASS, ITEM, JUMP, KEY, KINDS, PIT, START, TERMINAL, Tile

MAX_AMOUNTS = 3  # named one by one; more are given as a range
MOVE_WORDS = {2: "moves go only left or right", 8: "moves may be diagonal", 9: "moves may be diagonal or stay put"}


def task_lines(level: Level, settings: Settings) -> list[str]:
    """The task with all its rules, and then ever shorter versions for where that does not fit."""
    policy = policy_name(settings) if settings.method.target == "policy" else ""
    return _lines(level, policy, settings.gamma)


@lru_cache(maxsize=4)
def _lines(level: Level, policy: str, gamma: float) -> list[str]:
    aim = f"Predict what {policy} earns from each cell." if policy else _aim(level)
    rules = [*_main_rewards(level), *_movement(level), *_other_rewards(level)]
    discount = [f"γ is {gamma:g}"] * (gamma < 1)
    shorter = [f"{aim} {sentence(', '.join(rules[:kept]))}…" for kept in range(len(rules) - 1, 0, -1)]
    if discount:
        shorter = [f"{each} {discount[0]}." for each in (*shorter, aim)]
    return [f"{aim} {sentence(listed(rules + discount))}.", *shorter, aim]


def has_pits(level: Level) -> bool:
    return bool(_tiles(level, PIT))


def has_lesser_exits(level: Level) -> bool:
    return len({_reward(level, tile) for tile in _tiles(level, TERMINAL)}) > 1


def goal_name(level: Level) -> str:
    """What the terminals that pay most are called; empty if there is no terminal."""
    ends = _tiles(level, TERMINAL)
    return terminal_name(level, max(ends, key=lambda tile: _reward(level, tile))) if ends else ""


def terminal_name(level: Level, tile: Tile) -> str:
    """Its letter or, where that would not single it out, its reward."""
    others = [each for each in _tiles(level, TERMINAL) if _reward(level, each) != _reward(level, tile)]
    if tile.symbol.isalpha() and tile.symbol not in [each.symbol for each in others]:
        return tile.symbol
    return f"the {brief(_reward(level, tile), signed=True)} exit" if others else "T"


def pays(rewards: Sequence[float]) -> str:
    """Such as "costs 1" or "pays −12 or 10"."""
    amounts = sorted({each for reward in rewards for each in getattr(reward, "choices", [reward])})
    spread = max(reward.deviation if isinstance(reward, RandomReward) else 0 for reward in rewards)
    if amounts == [0] and not spread:
        return "pays nothing"
    verb, amounts = ("costs", [-each for each in reversed(amounts)]) if amounts[-1] < 0 else ("pays", amounts)
    joiner, named = (" or ", amounts) if len(amounts) <= MAX_AMOUNTS else (" to ", [amounts[0], amounts[-1]])
    return f"{verb} {joiner.join(map(brief, named))}" + f" ± {brief(spread)}" * bool(spread)


def _tiles(level: Level, *kinds: int) -> list[Tile]:
    return [tile for tile in level.used_tiles if tile.kind in kinds]


def _reward(level: Level, tile: Tile) -> float:
    reward = level.reward_of(tile)
    return 0.0 if reward is None else reward


def _aim(level: Level) -> str:
    goal = goal_name(level)
    if level.rules.ends == "items" and _tiles(level, ITEM, CHEST):
        return "Collect everything."
    if not goal:
        return "Earn as much as possible: there is no exit."
    return f"Get from S to {goal}{', collecting on the way' * bool(_tiles(level, ITEM, CHEST))}."


def _clause(level: Level, subject: str, tiles: Sequence[Tile]) -> list[str]:
    return [f"{subject} {pays([_reward(level, tile) for tile in tiles])}"] if tiles else []


def _main_rewards(level: Level) -> list[str]:
    step, goal, ends = pays([level.rules.step]), goal_name(level), _tiles(level, TERMINAL)
    clauses = ["steps are free" if step == "pays nothing" else f"a step {step}"]
    clauses += _clause(level, "a fall", _tiles(level, PIT))
    if goal.startswith("the "):
        return clauses + _clause(level, "an exit", ends)
    lesser = [tile for tile in ends if terminal_name(level, tile) != goal]
    names = {terminal_name(level, tile) for tile in lesser}
    if lesser or any(_reward(level, tile) != level.rules.step for tile in ends):  # else it is a step like any other
        clauses += _clause(level, goal, [tile for tile in ends if tile not in lesser])
    return clauses + _clause(level, min(names) if len(names) == 1 else "any other exit", lesser)


def _other_rewards(level: Level) -> list[str]:
    marked = [tile for tile in _tiles(level, GRASS, START) if _reward(level, tile) != level.rules.step]
    clauses = _clause(level, "marked ground", marked)
    for subject, kind in (("an item", ITEM), ("a chest", CHEST), ("a jump", JUMP)):
        clauses += _clause(level, subject, _tiles(level, kind))
    locks = [name for name, kind in (("doors", DOOR), ("chests", CHEST)) if _tiles(level, kind)]
    if locks and _tiles(level, KEY):
        clauses.append(f"a key opens {listed(locks)}")
    own_bumps = [tile.reward for tile in level.used_tiles if KINDS[tile.kind].blocks]
    if bumps := [each for each in (level.bump, *own_bumps) if each is not None]:
        clauses.append(f"a bump {pays(bumps)}")
    return clauses


def _movement(level: Level) -> list[str]:
    rules, clauses = level.rules, []
    if rules.slip:
        clauses.append(f"{brief(100 * rules.slip, 2)}% of moves slip")
    if any(level.wind):
        clauses.append(f"{'a gusty ' * bool(rules.gusts)}wind pushes up")
    if rules.moves in MOVE_WORDS:
        clauses.append(MOVE_WORDS[rules.moves])
    if level.later:
        clauses.append(f"the map changes after {counted(level.later[0].after, level.later[0].unit[:-1])}")
    return clauses
