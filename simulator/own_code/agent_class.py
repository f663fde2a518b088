"""A user's `Agent` class as a method: the tables that it shows and the settings that it takes."""

import dis
import inspect
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from algorithms.learning.shared.exploration import FOLLOW_POLICY
from algorithms.mdp import Floats, Indices
from algorithms.memory import POLICY
from algorithms.method import Value, View
from algorithms.update import Formula
from simulator.errors import InputError
from simulator.own_code.own_method import OwnMethod, checked_parameters
from simulator.own_code.program import FAILURES, Program
from simulator.own_code.source import methods_of
from simulator.own_code.update_rule import as_seen
from simulator.settings import ALL_SETTINGS, LEARNER_SETTINGS, Keyword, Settings

GIVEN = ("states", "actions", "rng", "policy", "gamma")
SHARED = {"alpha": "alpha", "epsilon": "epsilon", "lam": "lambda"}  # the settings that need no default
STEP = ("s", "a", "r", "s_next", "done", "a_next", "capped")
DEFAULT_ALPHA = 0.5  # a class takes one number, so α cannot fall with the visits


def agent_method(name: str, program: Program) -> OwnMethod:
    cls, source = program.entry, program.source
    for needed in ("act(self, s)", "learn(self, s, a, r, s_next, done)"):
        if not inspect.isfunction(getattr(cls, needed.partition("(")[0], None)):
            raise InputError(f"{source.name}: the class {cls.__name__} needs a method {needed}")
    if len(inspect.signature(cls.act).parameters) < 2:
        raise InputError(f"{source.place(cls.act)}: act takes the state, as in act(self, s)")
    checked_parameters(cls.learn, source, STEP, is_method=True)
    has_init = inspect.isfunction(cls.__init__)
    named = checked_parameters(cls.__init__, source, (*GIVEN, *SHARED), is_method=True) if has_init else ()
    evaluates, attributes = "policy" in named, _attributes(cls)
    if evaluates:
        attributes.pop("policy", None)
    if not attributes:
        place = source.place(cls.__init__)
        raise InputError(f"{place}: the agent must keep self.q, self.v or self.policy, which is what is shown")
    arguments, defaults, keywords = _settings(cls)
    has_q, shows_policy = attributes.get("values") in ("q", "Q"), "policy" in attributes
    on_policy = "a_next" in inspect.signature(cls.learn).parameters and "epsilon" in named
    return OwnMethod(
        kind="Agent",
        source=source,
        attributes=attributes,
        arguments=arguments,
        defaults=defaults,
        keywords=keywords,
        name=name,
        title=source.name,
        summary="your own agent",
        family="prediction" if evaluates else "control",
        target="policy" if evaluates else "exploring" if on_policy else "optimal",
        table="Q" if has_q else "V",
        rule=cls.learn,
        behaviour=FOLLOW_POLICY._replace(act=lambda: (0, 0)),
        formula=Formula("", "Q(S,A)" if has_q else "V(S)", "", "", change=f"learn(…) in {source.name}"),
        explain=as_seen,
        pseudocode=("A ← your act(S)", "Take A; observe R, S′", "Call your learn"),
        settings=(
            "seed",
            "gamma",
            "max-steps",
            *["policy"] * evaluates,
            *(LEARNER_SETTINGS.keys() & arguments.values()),
        ),
        memory={"policy": POLICY} if evaluates else {},
        keeps_values="values" in attributes,
        greedy_in="chances" if shows_policy else "",
        views={"π": View("The chance of each action", lambda: np.zeros(0), "chances")} if shows_policy else {},
    )


def _attributes(cls: type) -> dict[str, str]:
    """Read from its code, as there is no world yet to make an instance for."""
    found = {each.argval for method in methods_of(cls) for each in dis.Bytecode(method) if each.opname == "STORE_ATTR"}
    found |= {name for name in dir(cls) if not callable(getattr(cls, name))}
    choices = {"values": ("q", "Q", "v", "V"), "policy": ("policy",)}
    return {role: name for role, names in choices.items() for name in reversed(names) if name in found}


def _settings(cls: type) -> tuple[dict[str, str], dict[str, Value], tuple[Keyword, ...]]:
    """A keyword is the shared setting of its name if its default suits that, and otherwise a setting of its own."""
    arguments, defaults, keywords = {}, dict[str, Value](), []
    for word, parameter in inspect.signature(cls).parameters.items():
        default, name = parameter.default, SHARED.get(word, word.lower().strip("_").replace("_", "-"))
        is_number = isinstance(default, Real) and not isinstance(default, bool)
        if word in GIVEN or not (word in SHARED or default is None or isinstance(default, Real | str)):
            continue
        if word in SHARED or (is_number and _suits(name, default)):
            if is_number and _suits(name, default):
                defaults[name] = LEARNER_SETTINGS[name].parse(default)
            elif word == "alpha":
                defaults[name] = DEFAULT_ALPHA
        else:
            name = f"own-{name}" if name in ALL_SETTINGS or hasattr(Settings, name) else name
            keywords.append(Keyword.of(name, default, f"a keyword of {cls.__name__}"))
        arguments[word] = name
    return arguments, defaults, tuple(keywords)


def _suits(name: str, default: Value) -> bool:
    try:
        return name in LEARNER_SETTINGS and LEARNER_SETTINGS[name].parse(default) == default
    except InputError:
        return False


def keyword_values(method: OwnMethod, settings: Settings) -> dict[str, Any]:
    """The settings as the class takes them."""
    keywords, values = {each.name: each for each in method.keywords}, dict[str, Any]()
    for word, name in method.arguments.items():
        value = settings.get(name)
        if isinstance(keyword := keywords.get(name), Keyword):
            values[word] = keyword.in_python(value)
        else:
            values[word] = method.defaults[name] if isinstance(value, str) else value
    return values


def create_instance(program: Program, method: OwnMethod, settings: Settings, given: Mapping[str, Any]) -> None:
    """`given` has the states, actions, rng and policy."""
    named = inspect.signature(program.entry).parameters
    values = {name: value for name, value in {**given, "gamma": settings.gamma}.items() if name in named}
    with program.running(patience=5):
        program.instance = program.entry(**values | keyword_values(method, settings))
    for role in method.attributes:
        check_table(program, method, role, given["states"], given["actions"])


def check_table(program: Program, method: OwnMethod, role: str, states: int, actions: int) -> None:
    table = _table(program, method, role)
    if not isinstance(table, Mapping) and not (
        hasattr(table, "__len__") and np.ndim(table[:1]) and len(table) == states
    ):
        raise _misshapen(program, method, role, table)
    read_rows(program, method, role, np.array([0, states - 1], np.uint32), actions)


def read_rows(program: Program, method: OwnMethod, role: str, states: Indices, actions: int) -> Floats:
    """[state, column] of its "values" or its "policy", which may be an array, a list or a dict."""
    columns = actions if role == "policy" or method.table == "Q" else 1
    if role not in method.attributes or not len(states):
        return np.zeros((len(states), columns))
    table = _table(program, method, role)
    try:
        if isinstance(table, np.ndarray):
            rows = np.asarray(table.take(states, axis=0), np.float64)
        elif isinstance(table, Mapping):
            rows = _rows_of_dict(table, states.tolist(), columns)
        else:
            rows = np.array([table[s] for s in states.tolist()], np.float64)
        if rows.ndim > 1 + (columns > 1):
            raise ValueError
        if rows.ndim == 1 and role == "policy":  # one action a state
            rows = np.eye(actions)[rows.astype(int)]
        return rows.reshape(len(states), columns)
    except (LookupError, TypeError, ValueError):
        raise _misshapen(program, method, role, table) from None


def _rows_of_dict(table: Mapping[Any, Any], states: list[int], columns: int) -> Floats:
    """Keyed by state or by (state, action). Nothing is added to a defaultdict."""
    missing = _missing(table)
    if isinstance(next(iter(table), None), tuple):
        return np.array([[table.get((s, a), missing) for a in range(columns)] for s in states], np.float64)
    rows = [table.get(s, missing) for s in states]
    rows = [[row.get(a, _missing(row)) for a in range(columns)] if isinstance(row, Mapping) else row for row in rows]
    shape = max(map(np.shape, rows)) or ((columns,) if not table else ())
    return np.array([np.broadcast_to(row, shape) for row in rows], np.float64)


def _missing(table: Mapping[Any, Any]) -> Any:
    return (getattr(table, "default_factory", None) or float)()


def entry_of(program: Program, method: OwnMethod, s: int, a: int, actions: int) -> float:
    """The value that a step from s by a is about or, if it keeps no values, the chance of that action."""
    role = "values" if method.keeps_values else "policy"
    table = _table(program, method, role)
    if role == "values" and type(table) in (list, np.ndarray):  # the usual case, and quick
        return float(table[s][a] if method.table == "Q" else table[s])
    row = read_rows(program, method, role, np.array([s], np.uint32), actions)[0]
    return float(row[a if len(row) > 1 else 0])


def _table(program: Program, method: OwnMethod, role: str) -> Any:
    try:
        return getattr(program.instance, method.attributes[role])
    except FAILURES as error:
        raise InputError(program.source.blame(error)) from None


def _misshapen(program: Program, method: OwnMethod, role: str, table: Any) -> InputError:
    name = method.attributes[role]
    wanted = "states" if role == "values" and method.table == "V" else "states × actions"
    found = f"has the shape {table.shape}" if isinstance(table, np.ndarray) else f"is {repr(table)[:40]}"
    stores = (
        f"{function.__code__.co_filename}, line {each.positions.lineno}"
        for function in methods_of(program.entry)
        for each in dis.Bytecode(function)
        if each.positions and (each.opname, each.argval) == ("STORE_ATTR", name)
    )
    place = next(stores, program.source.name)
    return InputError(f"{place}: self.{name} must hold {wanted} numbers, as an array, a list or a dict, but it {found}")
