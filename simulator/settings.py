"""Every setting, declared once. Flags, level headers, the options panel and validation all derive from here."""

import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

from algorithms import method
from algorithms.method import CHANCES, COUNTS, FADES, Method, Value
from algorithms.methods import METHODS, find_method
from simulator.errors import InputError

__all__ = ["ALL_SETTINGS", "LEARNER_SETTINGS", "RULE_SETTINGS", "RandomReward", "Rules", "Setting", "Settings", "Value"]

LARGEST_REWARD = 1e100
MAX_REWARD_CHOICES = 20
MAX_EPISODE_STEPS = 10_000_000

_DECIMAL = r"(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]+)?"
_NUMBER = re.compile(rf"([+-]?) ?({_DECIMAL}) ?(?:(%)|/ ?({_DECIMAL}))?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


def parse_number(text: str) -> float:
    """A number as people type it: `+100`, `−1`, `0,2`, `20%`, `2/3` or `1e-3`."""
    match = _NUMBER.fullmatch(" ".join(text.lower().replace("−", "-").replace("–", "-").split())[:400])
    if not match:
        raise InputError(f"{text[:40]!r} is not a number; write it like -1, 0.2, 20% or 2/3")
    sign, digits, percent, below = match.groups()
    if _THOUSANDS.fullmatch(digits):
        raise InputError(f"{text!r} is ambiguous; write {digits.replace(',', '')} or {digits.replace(',', '.')}")
    divisor = 100.0 if percent else float(below.replace(",", ".")) if below else 1.0
    number = float(sign + digits.replace(",", ".")) / divisor if divisor else math.inf
    if not math.isfinite(number):
        raise InputError(f"{text[:40]!r} is not a finite number")
    return number + 0.0  # no negative zero


class RandomReward(float):
    """One of `choices` evenly, or normal around the only one. As a number it is its mean, which exact answers use."""

    choices: tuple[float, ...]
    deviation: float

    def __new__(cls, choices: tuple[float, ...], deviation: float = 0.0) -> Self:
        self = super().__new__(cls, math.fsum(choices) / len(choices))
        self.choices, self.deviation = choices, deviation
        return self

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return RandomReward, (self.choices, self.deviation)

    def __repr__(self) -> str:
        return " or ".join(map(show_value, self.choices)) + f" +- {show_value(self.deviation)}" * bool(self.deviation)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RandomReward) and (self.choices, self.deviation) == (other.choices, other.deviation)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.choices, self.deviation))

    @property
    def size(self) -> float:
        """About the largest that it gets."""
        return max(map(abs, self.choices)) + self.deviation


def show_value(value: Value) -> str:
    """The shortest text that parses back to exactly this value."""
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


class Setting(method.Setting):
    """A declared setting that can read what users type."""

    @property
    def allowed(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        numbers = [f"{kind} from {self.limits[0]:.12g} to {self.limits[1]:.12g}"] if self.limits else []
        *most, last = [*numbers, *self.words]
        return f"{', '.join(most)} or {last}" if most else last

    def parse(self, given: Value) -> Value:
        """The value meant by some text or number, or an InputError that says what is allowed."""
        text = str(given).strip()
        word = re.sub(r"[\s_]+", "-", text.lower())
        if word in self.words:
            return word
        refusal = f"{self.name} must be {self.allowed}, not {text[:40]!r}"
        if self.limits is None:
            close = difflib.get_close_matches(word[:40], self.words, 1)
            raise InputError(refusal + (f"; did you mean {close[0]}?" if close else ""))
        try:
            number = parse_number(text)
        except InputError as error:
            raise InputError(f"{self.name}: {error}" if re.search("[0-9]", text) else refusal) from None
        if not self.limits[0] <= number <= self.limits[1] or (self.whole and not number.is_integer()):
            raise InputError(refusal)
        return int(number) if self.whole else number

    def after(self, value: Value, by: int) -> Value:
        """The next word or stop, going up or down from a value."""
        stops = [each for each in self.stops if self.limits and self.limits[0] <= each <= self.limits[1]]
        choices: list[Value] = [*self.words, *sorted({*stops, *([] if value in self.words else [value])})]
        place = choices.index(value) + by
        return self.parse(choices[min(max(place, 0), len(choices) - 1) if self.limits else place % len(choices)])


class Reward(Setting):
    """A number, or a random reward: `-12 or 10`, or `-1 +- 2`."""

    def parse(self, given: Value) -> Value:
        text = str(given).lower()
        choices, normal = re.split(r"(?<![a-z])or(?![a-z])", text), re.split(r"\+/?[-−]|±", text)
        if len(choices) == len(normal) == 1:
            return super().parse(given)
        parts = max(choices, normal, key=len)
        if min(len(choices), len(normal)) > 1 or len(normal) > 2 or not all(map(str.strip, parts)):
            raise InputError(f"{self.name} is random as in '-12 or 10' or as in '-1 +- 2', not {text[:40]!r}")
        if len(choices) > MAX_REWARD_CHOICES:
            raise InputError(f"{self.name} is one of at most {MAX_REWARD_CHOICES} numbers")
        number = Setting(self.name, 0, "", limits=self.limits)
        numbers = tuple(float(number.parse(part)) for part in parts)
        if parts is choices:
            return RandomReward(numbers) if len(set(numbers)) > 1 else numbers[0]
        if numbers[1] < 0:
            raise InputError(f"{self.name} has a negative standard deviation; write it like '-1 +- 2'")
        return RandomReward(numbers[:1], numbers[1]) if numbers[1] else numbers[0]


class Keyword(Setting):
    """A keyword of a user's class. Its default says whether it is a number or a word."""

    @classmethod
    def of(cls, name: str, default: Value | None, text: str) -> Self:
        if isinstance(default, bool):
            return cls(name, str(default).lower(), text, ("false", "true"), restarts=True)
        if isinstance(default, str):
            return cls(name, default, text, (default,), restarts=True)
        stops = tuple(float(f"{(default or 1) * each:.6g}") for each in (0, 0.1, 0.2, 0.5, 1, 2, 5, 10))
        words, whole = ("none",) * (default is None), COUNTS if isinstance(default, int) else stops
        return cls(name, "none" if default is None else default, text, words, _ANY, stops=whole, restarts=True)

    def parse(self, given: Value) -> Value:
        return str(given) if self.words == (self.default,) and not self.limits else super().parse(given)

    def in_python(self, value: Value) -> Value | None:
        if isinstance(value, str):
            return value if self.words == (self.default,) and not self.limits else _CONSTANTS.get(value)
        return int(value) if not isinstance(self.default, float) and float(value).is_integer() else value


_CONSTANTS = {"true": True, "false": False, "none": None}


class _OneOfStops(Setting):
    @property
    def allowed(self) -> str:
        return f"{', '.join(map(str, self.stops[:-1]))} or {self.stops[-1]}"

    def parse(self, given: Value) -> Value:
        value = super().parse(given)
        if value not in self.stops:
            raise InputError(f"{self.name} must be {self.allowed}, not {value}")
        return value


def _setting(default: Value, text: str, *words: str, kind: type[Setting] = Setting, **details: Any) -> Any:
    return field(default=default, metadata={"setting": kind("", default, text, words, **details)})


@dataclass(frozen=True)
class _Group:
    @classmethod
    def table(cls) -> dict[str, Setting]:
        """The settings that are fields of this group, by the names that users type."""
        named = {each.name.replace("_", "-"): each.metadata for each in fields(cls) if each.metadata}
        return {name: about["setting"]._replace(name=name) for name, about in named.items()}

    def get(self, name: str) -> Value:
        value: Value = getattr(self, name.replace("-", "_"))
        return value

    def changed(self, values: Mapping[str, Value]) -> Self:
        """A copy with those of the parsed `values` that belong to this group."""
        attributes = {name.replace("-", "_"): value for name, value in values.items()}
        return replace(self, **{name: value for name, value in attributes.items() if hasattr(self, name)})


_ANY = (-LARGEST_REWARD, LARGEST_REWARD)
_REWARDS = (-1000, -100, -50, -20, -10, -5, -2, -1, -0.5, -0.1, -0.04, 0, 0.1, 0.5, 1, 2, 5, 10, 20, 50, 100, 1000)
_AMOUNTS = (0, 0.01, 0.1, 0.2, 0.5, *COUNTS[1:])
_PACES = {"time": "half-life", "visits": "half-life", "linear": "decay-episodes", "factor": "decay-factor"}
_DECAYS = ("none", *_PACES)
_EXPLORES_BY = {"epsilon-greedy": method.EPSILON, "softmax": method.TEMPERATURE, "ucb": ("ucb-c",)}


def _count(default: Value, text: str, low: int, high: int, *words: str, restarts: bool = False) -> Any:
    return _setting(default, text, *words, limits=(low, high), whole=True, stops=COUNTS, restarts=restarts)


def _reward(default: Value, text: str, *words: str) -> Any:
    return _setting(default, text, *words, kind=Reward, limits=_ANY, stops=_REWARDS)


@dataclass(frozen=True)
class Rules(_Group):
    """What a level pays, and how its moves go."""

    step: float = _reward(-1.0, "reward for a move onto grass")
    pit: float = _reward(-100.0, "reward for falling into a pit")
    terminal: float = _reward(100.0, "reward for reaching a terminal")
    slip: float = _setting(0.0, "chance of veering off, half to each side", limits=(0, 1), stops=CHANCES)
    payout: str = _setting("arrival", "a terminal pays on arrival, or on one more move", "arrival", "exit")
    moves: int = _setting(
        4,
        "2 is right and left, 8 a king's moves, 9 those and stay",
        kind=_OneOfStops,
        limits=(2, 9),
        whole=True,
        stops=(2, 4, 8, 9),
        restarts=True,
    )
    bump: float | str = _reward("none", "reward for a blocked move, in place of the cell's", "none")
    slip_to: str = _setting("sides", "a slip goes to the two neighbouring directions, or to any", "sides", "others")
    gusts: float = _setting(0.0, "chance that the wind pushes one more or one less", limits=(0, 1), stops=CHANCES)
    ends: str = _setting("terminal", "with items, the last item or chest ends the episode too", "terminal", "items")


@dataclass(frozen=True)
class Settings(_Group):
    """How one learner or planner works."""

    algorithm: str = _setting("q-learning", "what learns or plans", *METHODS, restarts=True)
    versus: str = _setting("auto", "the second algorithm in the window", "auto", *METHODS, restarts=True)
    seed: int = _count(0, "start of the random stream", 0, 2**32 - 1, restarts=True)
    gamma: float = _setting(1.0, "discount γ", limits=(0, 1), stops=FADES)
    exploration: str = _setting("epsilon-greedy", "how actions are chosen", *_EXPLORES_BY)
    epsilon: float = _setting(0.1, "chance ε of a random action", limits=(0, 1), stops=CHANCES)
    epsilon_decay: str = _setting("none", "how ε falls: by episodes, or by visits to the state", *_DECAYS)
    epsilon_floor: float = _setting(0.0, "the least that a falling ε gets", limits=(0, 1), stops=CHANCES)
    temperature: float = _setting(1.0, "softmax temperature; 0 is greedy", limits=(0, LARGEST_REWARD), stops=_AMOUNTS)
    temperature_decay: str = _setting("none", "how the temperature falls, as for ε", *_DECAYS)
    temperature_floor: float = _setting(
        0.0, "the least that a falling temperature gets", limits=(0, LARGEST_REWARD), stops=_AMOUNTS
    )
    ucb_c: float = _setting(2.0, "weight c of UCB's bonus for little tried actions", limits=(0, 1e6), stops=_AMOUNTS)
    alpha: float | str = _setting(
        "decay", "step size α; decay falls from 0.5 with visits", "decay", "1/k", limits=(0, 1), stops=CHANCES[1:]
    )
    alpha_decay: str = _setting("none", "how a numeric α falls: by episodes, or by visits to the pair", *_DECAYS)
    alpha_floor: float = _setting(0.0, "the least that a falling α gets", limits=(0, 1), stops=CHANCES)
    half_life: int = _count(100, "episodes or visits after which a falling value is halved", 1, 10**9)
    decay_episodes: int = _count(400, "episodes in which a linear fall reaches its floor", 1, 10**9)
    decay_factor: float = _setting(
        0.99,
        "multiplies a falling value after each episode",
        limits=(0, 1),
        stops=(0.9, 0.95, 0.99, 0.995, 0.999, 0.9999),
    )
    sampling: str = _setting(
        "episodes", "learn along episodes, or from uniformly drawn pairs", "episodes", "uniform", restarts=True
    )
    policy: str = _setting(
        "random",
        "the policy to evaluate; learner is the other's greedy one",
        *("random", "optimal", "learner"),
        restarts=True,
    )
    features: str = _setting(
        "table",
        "a table, or features for linear approximation",
        *("table", "one-hot", "blocks", "tiles", "coordinates"),
        restarts=True,
    )
    block_size: int = _count(2, "side of a block or tile, in cells", 1, 1000, restarts=True)
    tilings: int = _count(4, "offset tilings in tile coding", 1, 16, restarts=True)
    initial_q: float | str = _setting(
        "auto",
        "first estimate; auto is the best terminal reward, or 0",
        "auto",
        limits=_ANY,
        stops=_REWARDS,
        restarts=True,
    )
    max_steps: int | str = _count(
        "auto", "step cap of an episode; auto grows with the level, from 1,000", 1, MAX_EPISODE_STEPS, "auto"
    )
    sweeps: str = _setting(
        "synchronous", "backups read the last sweep, or the newest values", "synchronous", "in-place"
    )
    initial_values: str = _setting("zero", "a planner's first values", "zero", "random", restarts=True)
    tolerance: float | str = _setting(
        "auto",
        "a planner stops when no value changes by more in a sweep; auto leaves only rounding",
        "auto",
        limits=(0, LARGEST_REWARD),
        stops=(1e-6, 1e-4, 0.001, 0.01, 0.1, 1),
    )
    own: tuple[tuple[str, Value], ...] = ()  # the settings that methods declare themselves, where not at the default

    def get(self, name: str) -> Value:
        if name in _OWN_SETTINGS:
            return dict(self.own).get(name, _OWN_SETTINGS[name].default)
        if name in ALL_SETTINGS:
            return super().get(name)
        keyword = next((each for each in self.method.keywords if each.name == name), KEYWORDS[name])
        return dict(self.own).get(name, keyword.default)

    def changed(self, values: Mapping[str, Value]) -> Self:
        own = dict(self.own) | {name: values[name] for name in values.keys() & {*_OWN_SETTINGS, *KEYWORDS}}
        kept = [(name, own[name]) for name in own if name in KEYWORDS or own[name] != _OWN_SETTINGS[name].default]
        return replace(super().changed(values), own=tuple(sorted(kept)))

    @property
    def values(self) -> dict[str, Value]:
        return {name: self.get(name) for name in LEARNER_SETTINGS}

    @property
    def own_numbers(self) -> dict[str, float]:
        """The method's own settings as its rule takes them, by symbol."""

        def number(setting: method.Setting, value: Value) -> float:
            return setting.words.index(value) if isinstance(value, str) else (int if setting.whole else float)(value)

        return {each.symbol: number(each, self.get(each.name)) for each in self.method.own_settings}

    @property
    def approximates(self) -> bool:
        """Whether features tie states together."""
        return self.in_effect.features not in ("table", "one-hot")

    @property
    def has_given_policy(self) -> bool:
        """Whether it evaluates a policy from a file or an array. Its arrows and path are then that policy's."""
        return self.in_effect.policy not in LEARNER_SETTINGS["policy"].words

    @property
    def method(self) -> Method:
        return find_method(self.algorithm)

    @cached_property
    def applicable(self) -> tuple[str, ...]:
        """The names of the settings that have an effect, given the others."""
        declared, idle = self.method.setting_names, self._overruled()
        names = [name for name in LEARNER_SETTINGS if name in declared and name not in idle]
        # A floor or a pace matters only if something falls, and in that way.
        decays = {name.removesuffix("-decay"): str(self.get(name)) for name in names if name.endswith("-decay")}
        idle = set(method.FALLING) - {_PACES.get(decay) for decay in decays.values()}
        idle |= {f"{name}-floor" for name, decay in decays.items() if decay == "none"}
        return (*(name for name in names if name not in idle), *(each.name for each in self.method.keywords))

    def _overruled(self) -> set[str]:
        """The settings that another one makes idle."""
        declared = self.method.setting_names
        uniform = "sampling" in declared and self.sampling == "uniform"
        exploration = self.exploration if "exploration" in declared else "epsilon-greedy"
        idle = {name for way, names in _EXPLORES_BY.items() if uniform or way != exploration for name in names}
        if uniform:
            idle |= {"exploration", "max-steps"}
        if isinstance(self.alpha, str):
            idle |= {"alpha-decay", "alpha-floor"}
        if self.features != "tiles":
            idle |= {"tilings"} if self.features == "blocks" else {"tilings", "block-size"}
        if self.method.plans and self.initial_values != "random":
            idle.add("seed")
        return idle

    @cached_property
    def in_effect(self) -> "Settings":
        """A copy in which each setting that does not apply has its default."""
        return Settings(self.algorithm).changed({name: self.get(name) for name in self.applicable})

    def rival(self) -> "Settings":
        """The settings of the second learner in the window."""
        usual = "sarsa" if self.algorithm == "q-learning" else "q-learning"
        return replace(self, algorithm=usual if self.versus == "auto" else self.versus, versus="auto")


class _AllSettings(dict[str, Setting]):
    """Keywords can be looked up in it, but are not listed."""

    def __missing__(self, name: str) -> Setting:
        return KEYWORDS[name]


KEYWORDS: dict[str, Keyword] = {}  # of the classes that users have loaded
RULE_SETTINGS = Rules.table()
_OWN_SETTINGS = {each.name: Setting(*each) for listed in METHODS.values() for each in listed.own_settings}
LEARNER_SETTINGS = Settings.table() | _OWN_SETTINGS
ALL_SETTINGS = _AllSettings(RULE_SETTINGS | LEARNER_SETTINGS)
