"""The update, as the map and the panel draw it."""

import itertools
import math
import re

import pygame
import pytest

from algorithms.mdp import NONE
from algorithms.methods import METHODS
from algorithms.update import Backup
from simulator.explain import backup
from simulator.explain.update import policy_change, update_to_show, value_on_the_way, working_of
from simulator.session.checkpoints import Setup
from simulator.session.timeline import Session
from simulator.ui.board.callouts import overlap, touches
from simulator.ui.board.camera import Camera
from simulator.ui.board.grid import Grid
from simulator.ui.board.update_marks import callouts_of, glow_of, update_marks
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import PixelCanvas
from simulator.ui.drawing.widgets import Ui
from simulator.ui.panels.update import draw_update
from simulator.world.loading import find_level, load_level

pytestmark = pytest.mark.usefixtures("plain")

LEARNERS = [name for name, method in METHODS.items() if not method.plans]
PLANNERS = [name for name, method in METHODS.items() if method.plans]
PANELS = [(354, 285), (354, 400), (680, 164), (471, 164), (324, 164), (690, 565)]


def runner_of(level, algorithm, **settings):
    level = load_level(find_level(level))
    settings = level.settings.changed({"algorithm": algorithm} | settings)
    return Session.start(Setup(level, (settings,))).runners[0]


def updates(runner, steps, after=0):
    runner.advance(after)
    for _ in range(steps):
        runner.advance(1)
        yield update_to_show(runner, None, foresee=True)


def grid_of(world, width=1100, height=400):
    return Grid(Camera().view(world.shape, width, height), world.actions)


def text_of(line):
    return "".join(text for text, _ in line)


def worked(text):
    return eval(text.translate(str.maketrans("−×[]", "-*()")))


def rounds_to(value, text):
    """Within half of the last digit that is written."""
    digits, _, power = text.replace("−", "-").partition("e")
    return abs(value - worked(text)) <= 0.50001 * 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))


def panel_texts(world, update, size, **options):
    ui = Ui(pygame.Surface(size), theme.THEMES["dark"], 1.0)
    ui.canvas.texts = []
    draw_update(world, update, ui, pygame.Rect((0, 0), size), **options)
    return ui.canvas.texts


def map_texts(grid, marks):
    canvas = PixelCanvas(pygame.Surface((grid.view.width, grid.view.height)), [])
    marks.paint(canvas)
    return canvas.texts


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learners_arithmetic_adds_up_as_shown(name):
    exact = checked = 0
    for update in updates(runner_of("book", name), 250, after=150):
        if not update.write:
            continue
        working = working_of(update)
        *_, numbers, result = map(text_of, working.steps)
        move, checked = working.move, checked + 1
        assert not re.search(r"\.\d{6}", " ".join([*map(text_of, working.steps), move.new]))
        assert worked(move.target) == pytest.approx(update.target, abs=0.006)
        assert worked(move.new) == pytest.approx(update.write.new, abs=0.006)
        if result.startswith("=") and "…" not in numbers:
            assert rounds_to(worked(numbers[2:]), move.target)
        elif "…" not in numbers:
            assert worked(numbers[2:]) == pytest.approx(worked(move.target), rel=0.1, abs=2e-4)
        if alpha := re.search(r"α = (\S+) of the way", text_of(move.caption)):
            assert rounds_to(worked(f"{move.old} + {alpha[1]} × ({move.target} − {move.old})"), move.new)
        exact += result.startswith("=")
    assert exact >= 0.7 * checked > 0


@pytest.mark.parametrize("name", PLANNERS)
@pytest.mark.parametrize("level", ["book", "windy-gusts"])
def test_a_planners_arithmetic_adds_up_as_shown(name, level):
    runner = runner_of(level, name)
    for update in updates(runner, 40, after=25):
        total, rounding = backup.sum_of(runner.world, update), backup.rounding_of(update)
        assert all(rounds_to(worked(text_of(each.factors)), rounding.text(each.value)) for each in total.products)
        if not total.total.startswith("≈"):
            assert rounds_to(sum(each.value for each in total.products), total.total)
        outcomes = backup.outcomes_of(update)
        assert sum(each.chance for each in outcomes) == pytest.approx(1)
        if update.doing != "Improving":
            fan = sum(each.chance * (each.r + update.gamma * each.value) for each in outcomes)
            assert fan == pytest.approx(update.new)


@pytest.mark.parametrize("name", METHODS)
def test_the_panel_fits_any_room_and_keeps_the_answer(name):
    runner = runner_of("cliff" if name in LEARNERS else "windy-gusts", name, **{"max-steps": 20})
    for update, size in itertools.product(list(updates(runner, 21, after=200))[-3:], PANELS):
        texts = panel_texts(runner.world, update, size)
        assert all(each.size >= 13 and each.clip.contains(each.rect) for each in texts)
        assert not any(
            one.rect.inflate(-2, -2).colliderect(other.rect) for one, other in itertools.combinations(texts, 2)
        )
        if isinstance(update, Backup):
            answers = [backup.sum_of(runner.world, update).total]
        else:
            answers = [move.new, move.target] if (move := working_of(update).move) else []
        assert all(answer in " ".join(each.text for each in texts) for answer in answers)


@pytest.mark.parametrize("level", ["cliff", "frozen-lake", "random-walk", "windy-king", "jump-grid", "key-and-door"])
@pytest.mark.parametrize("name", ["q-learning", "expected-sarsa", "n-step-sarsa", "actor-critic"])
def test_callouts_touch_neither_each_other_nor_the_creature_nor_the_edge(level, name):
    runner = runner_of(level, name)
    for update, size in itertools.product(list(updates(runner, 25, after=60)), [(500, 300), (1700, 800)]):
        grid = grid_of(runner.world, *size)
        callouts = callouts_of(runner.world, grid, update, theme.ORANGE, (), False)
        boxes, creature = [each.box for each in callouts], (grid.view.centre(update.step.s_next), 0.22 * grid.view.size)
        assert not any(overlap(*pair) for pair in itertools.combinations(boxes, 2))
        assert not any(touches(box, creature) for box in boxes)
        assert all(pygame.FRect(0, 0, grid.view.width, grid.view.height).contains(box) for box in boxes)
        assert (theme.WRITTEN in [each.colour for each in callouts]) == bool(update.write)


@pytest.mark.parametrize("name", ["q-learning", "sarsa", "double-q"])
def test_the_lit_entries_are_the_updates(name):
    runner = runner_of("cliff", name)
    grid = grid_of(runner.world, 3000, 1000)
    for update in updates(runner, 12, after=500):
        surface = pygame.Surface((grid.view.width, grid.view.height))
        update_marks(runner.world, grid, update._replace(a_next=NONE)).paint_under(PixelCanvas(surface))
        lit = {}
        for s, (a, action) in itertools.product(range(48), enumerate(runner.world.actions)):
            down, right = action.direction
            spots = [grid.point(s, (0.44 * right + side * down, 0.44 * down + side * right)) for side in (-0.33, 0.33)]
            for colour in {tuple(surface.get_at((int(x), int(y))))[:3] for x, y in spots} & {theme.READ, theme.WRITTEN}:
                lit[s, a] = colour
        assert lit == {each[1:3]: theme.READ for each in update.reads} | {update.write[1:3]: theme.WRITTEN}


@pytest.mark.parametrize(("name", "always"), [("sarsa", True), ("q-learning", False)])
def test_the_marked_action_is_taken_next_and_only_sarsa_always_reads_it(name, always):
    seen = list(updates(runner_of("cliff", name), 200, after=1500))
    pairs = [(one, then) for one, then in itertools.pairwise(seen) if one.a_next != NONE]
    assert len(pairs) > 150
    assert all(one.a_next == then.step.a for one, then in pairs)
    assert all(one.reads[0].a == one.a_next for one, _ in pairs) == always


def test_the_number_travels_and_can_be_hidden():
    runner = runner_of("cliff", "q-learning", alpha=0.5, **{"initial-q": 0.0})
    update = next(each for each in updates(runner, 200) if each.step.fell)
    way = [worked(value_on_the_way(update, phase)) for phase in (0, 0.6, 0.75, 1)]
    assert 0 == way[0] > way[1] > way[2] > way[3] == -50
    grid = grid_of(runner.world)
    for hidden in (False, True):
        on_map = map_texts(grid, update_marks(runner.world, grid, update, hidden=hidden))
        in_panel = panel_texts(runner.world, update, (354, 400), hidden=hidden)
        for texts in ([each.text for each in on_map], [each.text for each in in_panel]):
            assert ("−50" in texts, "?" in texts) == (not hidden, hidden)
    assert "target ?" in texts


def test_traces_glow_along_the_trail_on_arrival():
    runner = runner_of("cliff", "sarsa-lambda")
    steps = list(itertools.takewhile(lambda each: not each.step.done, updates(runner, 20_000)))
    glow = {each[:2]: each.strength for each in glow_of(runner, grid_of(runner.world).view)}
    assert glow[runner.last_step()[:2]] > glow[steps[-1].step[:2]] > glow[steps[-3].step[:2]] > 0


def test_the_change_of_policy_is_the_real_one():
    runner = runner_of("cliff", "actor-critic")
    for _ in range(30):
        s, before = runner.position, runner.action_chances(runner.position)
        runner.advance(1)
        change, _ = policy_change(runner.last_update())
        assert (change.old, change.new) == pytest.approx((before[change.a], runner.action_chances(s)[change.a]))


def test_a_diverged_update_is_still_drawn():
    runner = runner_of("cliff", "q-learning")
    usual, grid = next(updates(runner, 1)), grid_of(runner.world)
    for value in (math.inf, math.nan, 1e300, 1e-300):
        update = usual._replace(write=usual.write._replace(new=value), target=value)
        texts = panel_texts(runner.world, update, (354, 400)) + map_texts(
            grid, update_marks(runner.world, grid, update)
        )
        assert texts
        assert not any("nan" in each.text for each in texts)


def test_j_goes_to_each_improvement_in_turn(open_window):
    user = open_window("book", algorithm="policy-iteration")
    for count in (1, 2):
        user.press("j").until(lambda: user.app.goal is None)
        planner = user.app.runner
        assert (planner.counters.improvements, planner.steps_into_episode) == (count, 0)
        assert user.sees("Improving")
    user.until(lambda: user.press("j").app.runner.stopped, patience=10)
    assert user.press("j").sees("nothing left to improve")
    assert open_window().press("j").sees("Policy iteration has")


def test_shared_features_glow_in_the_cells_that_moved_too():
    runner = runner_of("cliff", "q-learning", features="blocks")
    runner.advance(1)
    assert sorted(each.s for each in glow_of(runner, grid_of(runner.world).view)) == [24, 25, 36]
