"""Questions for the class, each with its worked answer."""

import random
from collections.abc import Sequence
from functools import partial

from pygame import Rect

from simulator.errors import InputError
from simulator.explain.questions import KINDS, Question
from simulator.session.paths import GreedyPath
from simulator.ui.board.board import Scene
from simulator.ui.board.routes import Route
from simulator.ui.drawing import theme
from simulator.ui.drawing.widgets import Key, Ui, take_bottom, take_top
from simulator.ui.state.app import App
from simulator.ui.state.screen import Mode

PATH_COLOURS = (theme.MAP_INK, theme.LESSER_GOAL)  # neither gives a learner away
SIZES = (20, 18, 16, 14, 13)  # type sizes; the largest that fits is used


def lettered_route(path: GreedyPath, lane: int) -> Route:
    return Route(path, PATH_COLOURS[lane], lane, "dashed" if lane else "solid", name="AB"[lane])


class Quiz(Mode):
    drawer, holds_run = 460, True
    stage, shows_run = "map", False
    hint = "The numbers come from this run. Answer with the number keys, or click."

    def __init__(self, app: App) -> None:
        self.app = app
        self.rng = random.Random(app.runner.settings.seed + app.session.tick)
        self.kind, self.answered, self.score = -1, 0, 0
        self.next()

    def next(self) -> None:
        self.given: int | None = None
        self.level = self.app.runner.level
        for _ in KINDS:
            self.kind = (self.kind + 1) % len(KINDS)
            if question := KINDS[self.kind](self.app.runner, self.app.session.runners, self.rng):
                self.question: Question = question
                return
        raise InputError("This run gives nothing to ask about. Restart it (R), or choose another level (L).")

    def answer(self, index: int) -> None:
        if self.given is None:
            self.given = index
            self.answered, self.score = self.answered + 1, self.score + (index == self.question.right)

    def bindings(self) -> Sequence[Key]:
        last = len(self.question.choices)
        numbers = [Key(str(n), str(n), "answer" * (n == last), partial(self.answer, n - 1)) for n in range(1, last + 1)]
        return [*numbers, Key("Enter", "return n space", "next question", self.next)]

    def poll(self) -> None:
        if self.app.runner.level is not self.level:
            self.dismiss()

    def scene(self, usual: Scene, slot: int) -> Scene:
        if usual.level is not self.level:
            return usual
        routes = [lettered_route(path, lane) for lane, path in enumerate(self.question.paths)]
        outlined = tuple((state, theme.WHITE) for state in self.question.states)
        holding = self.level.holding_of(self.question.states[0]) if self.question.states else 0
        return Scene(usual.level, routes=tuple(routes), outlined=outlined, holding=holding)

    def draw(self, ui: Ui, rect: Rect) -> None:
        question, gap = self.question, ui.px(6)
        inside = self.frame(ui, rect, "Quiz" + f": {self.score} of {self.answered} correct" * bool(self.answered))
        ui.button(take_bottom(inside, ui.px(34), gap).inflate(0, -ui.px(4)), "Next question", self.next, size=13)
        answered, choices = self.given is not None, range(len(question.choices))
        shown = [index for index in choices if not answered or index in (question.right, self.given)]
        texts = question.text, question.working * answered

        def height(size: int) -> int:
            words = sum(ui.paragraph_height(text, size, inside.width) for text in texts)
            return words + len(shown) * (ui.px(2 * size) + gap) + 2 * gap

        if answered and height(SIZES[-1]) > inside.height:  # drop the question to make room for the working
            texts = "", question.working
        size = next((each for each in SIZES if height(each) <= inside.height), SIZES[-1])
        take_top(inside, ui.paragraph(texts[0], inside, size) - inside.top, gap)
        for index in shown:
            right = index == question.right
            text = (("Correct" if right else "Wrong") if answered else str(index + 1)) + f":  {question.choices[index]}"
            colour = (theme.GRASS if right else theme.WRONG) if answered else None
            place = take_top(inside, ui.px(2 * size), gap)
            ui.button(place, text, partial(self.answer, index), size=min(size, 15), chosen=colour)
        take_top(inside, gap)
        ui.paragraph(texts[1], inside, size, ui.theme.accent)
