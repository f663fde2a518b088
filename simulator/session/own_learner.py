"""A user's `update` or `Agent` at work. Each run has a `Program`, which goes back with it when it is rewound."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.batch import FOR_EVER, Batch
from algorithms.engine.learning_loop import Loop
from algorithms.mdp import Floats, Indices
from algorithms.method import parameters
from algorithms.update import Step, Update
from simulator.errors import InputError
from simulator.own_code.agent_class import create_instance, keyword_values, read_rows
from simulator.own_code.agent_loop import make_agent_loop
from simulator.own_code.own_method import OwnMethod
from simulator.own_code.program import Program
from simulator.own_code.update_rule import CompiledRuleError, call_update
from simulator.session.learner import Learner
from simulator.session.learners import Learners
from simulator.session.runner import State
from simulator.settings import Settings
from simulator.world.world import World


class _ProgramBatch(Batch):
    """In plain Python, each run advances within its own program. The loop finds that on the run's counters."""

    method: OwnMethod
    loop: Loop
    seeds: Sequence[int] = (0,)

    def program(self, run: int) -> Program:
        """Made on first use, as compiled code needs none."""
        counters = self.storage.plain_stacks["counters"][run]
        if getattr(counters, "program", None) is None:
            counters.program = Program(self.method.source, self.seeds[run])
        program: Program = counters.program
        return program

    def advance(self, stop_step: int, stop_episode: int, budget: int = FOR_EVER) -> int:
        if self.code.fast is not None:
            try:
                return super().advance(stop_step, stop_episode, budget)
            except CompiledRuleError as error:
                with self.program(0).running():
                    call_update(self.program(0), *error.args)
                raise InputError(f"{self.method.title} failed when compiled, but not as plain Python") from None
        taken = 0
        for run, counters in enumerate(self.storage.plain_stacks["counters"]):
            before = counters.steps
            stop = min(stop_step, before + budget - taken)
            if before < stop and counters.episodes < stop_episode and not counters.stopped:
                with self.program(run).running():
                    self.loop.run(self.mdp, self.memory(run), self.hyper, stop, stop_episode)
                taken += counters.steps - before
        return taken


class OwnLearners(Learners, _ProgramBatch):
    method: OwnMethod

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.seeds = (self.settings.seed,)
        if not self.method.fingerprint:
            self.code.failure = self.code.failure or "Numba cannot compile this rule"

    def begin(self, seeds: Sequence[int], policy: Floats | None) -> None:
        super().begin(seeds, policy)
        self.seeds = seeds


class Agents(OwnLearners):
    """The tables are read from the instances."""

    make_loop = staticmethod(make_agent_loop)

    def begin(self, seeds: Sequence[int], policy: Floats | None) -> None:
        super().begin(seeds, policy)
        given = {"states": self.storage.sizes["states"], "actions": self.mdp.actions}
        for run, seed in enumerate(seeds):
            own = {"policy": self.storage.stacks["policy"][run].copy()} if "policy" in self.storage.stacks else {}
            own["rng"] = np.random.default_rng(seed)
            create_instance(self.program(run), self.method, self.settings, given | own)

    def rows(self, name: str, states: Indices) -> NDArray[Any]:
        if not (role := {"q": "values", "chances": "policy"}.get(name)):
            return super().rows(name, states)
        programs = map(self.program, range(len(self.counters)))
        rows = np.array([read_rows(each, self.method, role, states.ravel(), self.mdp.actions) for each in programs])
        return rows.reshape(len(rows), *states.shape, rows.shape[-1])


class OwnLearner(Learner):
    batch_type = OwnLearners
    batch: OwnLearners
    method: OwnMethod

    def save(self) -> State:
        program = getattr(self.counters, "program", None)
        return super().save()._replace(program=program and program.copy())

    def restore(self, state: State) -> Self:
        super().restore(state)
        self.counters.program = state.program and state.program.copy()
        return self

    def _carry_over(self, old: Any, numbers: NDArray[np.int64] | None) -> None:
        self.counters.program = getattr(old.plain_stacks["counters"][0], "program", None)
        super()._carry_over(old, numbers)

    def _take_up(self, old_world: World, numbers: NDArray[np.int64] | None) -> None:
        """A user's rule is given terminals worth 0, so one that is painted over gets the first guess again."""
        super()._take_up(old_world, numbers)
        if self.full_world is not old_world:
            was_idle, q = np.setdiff1d(old_world.all_states, old_world.mdp.states), self.agent.q
            opened = np.intersect1d(was_idle if numbers is None else numbers[was_idle], self.mdp.states)
            q[opened[~q[opened].any(axis=1)]] = self.batch.storage.first_guess

    def _choose(self, s: int) -> tuple[int, int]:
        with self.batch.program(0).running():
            return super()._choose(s)

    def _learn(self, step: Step, a_next: int, how_next: int) -> None:
        with self.batch.program(0).running():
            super()._learn(step, a_next, how_next)


class AgentLearner(OwnLearner):
    batch_type = Agents

    def __init__(self, world: World, settings: Settings, policy: Floats | None = None) -> None:
        super().__init__(world, settings, policy)
        self.batch.program(0).writes = ()
        self.agent.last.alpha = keyword_values(self.method, settings).get("alpha", math.nan)
        self.agent.last.gamma = settings.gamma

    @property
    def compile_failure(self) -> str:
        return ""

    def exploration(self) -> Any:
        return self.settings.epsilon if "epsilon" in self.settings.applicable else None

    def action_chances(self, s: int) -> Any:
        """Known only if it shows a policy."""
        return self.view("π", np.array([s], np.uint32))[0] if self.method.greedy_in else None

    def view(self, name: str, states: Indices) -> Floats:
        rows: Floats = self.batch.rows("chances", states)[0]
        return rows

    def last_update(self) -> Update | None:
        if (update := super().last_update()) is None:
            return None
        write = update.write if self.method.keeps_values else None
        return update._replace(write=write, other_writes=self.batch.program(0).writes or ())

    def update_under(self, method: Any) -> None:
        return None

    def can_take(self, world: World, settings: Settings) -> bool:
        """An instance was made for so many states, and with these settings."""
        if not super().can_take(world, settings) or world.renumbered_from(self.world) is not None:
            return False

        def made_with(world: World, settings: Settings) -> object:
            gamma = "gamma" in parameters(self.batch.program(0).entry) and settings.gamma
            optimum = settings.in_effect.policy == "optimal" and (world, settings.gamma)
            return keyword_values(self.method, settings), gamma, optimum, world.mdp.ends_in_place

        return made_with(world, settings) == made_with(self.full_world, self.settings)
