"""Turns a snapshot into one of the next format. Each step is frozen, like the format that it reads."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.world.format.parse import parse_literally
from simulator.world.format.writing import level_text

Header = dict[str, Any]
Members = dict[str, NDArray[Any]]  # by their names in the archive; bytes, unless the name ends in .npy

_RENAMED = {"dice": "rng_state", "diverged": "stopped", "settled": "stopped", "held_move": "held_outcome"}
_PHASE = {"phase": "improving", "last_phase": "was_improving", "phase_sweeps": "sweeps", "switched": "switched"}
_MARK = ("episodes", "steps", "total_return", "falls", "greedy_return")


def _from_format_1(header: Header, members: Members) -> tuple[Header, Members]:
    """Format 1 has raw arrays for every method's needs, four actions, and one record of counters."""
    level = parse_literally(header["level"], "its level")
    runners, migrated = [], Members()
    for slot, old in enumerate(header["runners"]):
        raw = {name.partition("/")[2]: data for name, data in members.items() if name.startswith(f"{slot}/")}
        counters = {_RENAMED.get(name, name): value for name, value in old["counters"].items()}
        records = {"counters": counters}
        if "v_before" in raw:
            arrays = {name: raw[name].view("<f8") for name in ("v", "v_before")}
            arrays |= {name: raw[name].view("<f8").reshape(-1, 4) for name in ("q", "policy")}
            records["phase"] = {new: counters[name] for name, new in _PHASE.items()}
        else:
            if counters["held_outcome"] >= 0:
                counters["held_r"] = float(level.mdp.reward[counters["s"], counters["held_outcome"]])
            records["updated"] = {"steps": counters["settled_steps"]}
            arrays = _learner_arrays(raw)
            if old["settings"]["algorithm"].lower().endswith(".py") and level.rules.payout == "exit":
                for name in ("q", "visits", "policy"):  # a user's rule now has one more row there
                    arrays[name] = np.concatenate([arrays[name], arrays[name][:1]])
        history = raw["history"].view("<f8").reshape(old["marks"], len(_MARK) + len(old["probes"]))
        arrays |= {f"history.{name}": history[:, i] for i, name in enumerate(_MARK)}
        arrays |= {"history.values": history[:, len(_MARK) :], "history.probes": np.array(old["probes"], np.int64)}
        runners.append(old | {"records": records, "arrays": [*arrays]})
        migrated |= {f"{slot}/{name}.npy": array for name, array in arrays.items()}
    return header | {"level": level_text(level, "its level"), "runners": runners}, migrated


def _learner_arrays(raw: Members) -> Members:
    weights = raw["weights"].view("<f8")
    has_v = raw["policy"].size > 0  # only the methods with state values followed a policy
    arrays = dict.fromkeys(("q", "weights"), weights.reshape(-1, 1 if has_v else 4))
    kinds = {"visits": "<i8", "returns_seen": "<i8", "policy": "<f8", "model_next": "<i4", "place": "<i4"}
    arrays |= {name: raw[name].view(kind).reshape(-1, 4) for name, kind in kinds.items()}
    if arrays["model_next"].size:  # a move that was never tried had 0 there
        arrays["model_next"] = np.where(arrays["place"] == -1, -1, arrays["model_next"])
    arrays |= {"returns": raw["returns"].view("<f8"), "lengths": raw["lengths"].view("<i8")}
    arrays["q1"], arrays["q2"] = raw["halves"].view("<f8").reshape(2, -1 if raw["halves"].size else 0, 4)
    for old, new in (("traces", "z"), ("episode", "episode"), ("model", "model")):
        for column, kind in (("s", "<i8"), ("a", "<i8"), ("value", "<f8"), ("alpha", "<f8")):
            arrays[f"{new}.{column}"] = raw[f"{old}.{column}"].view(kind)
    return arrays


MIGRATIONS: dict[int, Callable[[Header, Members], tuple[Header, Members]]] = {1: _from_format_1}
