"""The dialog for a map with unknown symbols: say what each one is, and see the map change."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath

import numpy as np
import pygame
from pygame import Rect

from simulator.errors import InputError
from simulator.settings import show_value
from simulator.ui.drawing import theme
from simulator.ui.drawing.widgets import Key, Ui, columns, take_bottom, take_left, take_right, take_top
from simulator.ui.state.screen import Dialog
from simulator.world.format.header import legend_key, legend_line
from simulator.world.format.proposal import MAX_SYMBOLS, UnknownSymbolsError
from simulator.world.format.symbols import parse_reward
from simulator.world.tiles import BASIC_KINDS, KIND_NAMES, ROCK, START

ROW = 32
BASIC_COLOURS = (theme.GRASS, theme.WHITE, theme.BLACK, theme.GOAL, theme.ROCK)
COLOURS = BASIC_COLOURS + (theme.LESSER_GOAL,) * (len(KIND_NAMES) - len(BASIC_KINDS))  # by kind
SMALLEST_LETTERED_CELL = 20


class LegendDialog(Dialog):
    def __init__(self, refusal: UnknownSymbolsError, accept: Callable[[list[str], bool], object]) -> None:
        """`accept` is given the legend's lines, and whether the level is to be saved under a new name."""
        self.refusal, self.accept = refusal, accept
        self.counts = np.bincount(refusal.cells.ravel(), minlength=len(refusal.tiles))
        known = [index for index in np.flatnonzero(self.counts)[:MAX_SYMBOLS].tolist() if index not in refusal.proposed]
        self.listed = [*refusal.proposed, *known]  # indices of tiles
        self.kinds = np.array([tile.kind for tile in refusal.tiles], np.uint8)
        rewards = {index: refusal.tiles[index].reward for index in self.listed}
        self.rewards = {index: "" if reward is None else show_value(reward) for index, reward in rewards.items()}
        self.chosen, self.first, self.problem = self.listed[0], 0, ""

    def bindings(self) -> Sequence[Key]:
        return [
            Key("↑", "up", "", partial(self.scroll, -1), repeats=True),
            Key("↓", "down tab", "", partial(self.scroll, 1), repeats=True),
            Key("←", "left", "", partial(self.turn, -1)),
            Key("→", "right space", "", partial(self.turn, 1)),
            Key("Enter", "return", "", partial(self.finish, False)),
            Key("Ctrl+S", "ctrl+s", "", partial(self.finish, True)),
            Key("", "backspace", "", lambda: self.set_reward(self.rewards[self.chosen][:-1]), repeats=True),
        ]

    def write(self, text: str) -> None:
        if set(text) <= set("0123456789+-.,/") and self.kinds[self.chosen] != ROCK:
            self.set_reward(self.rewards[self.chosen] + text)

    def set_reward(self, text: str) -> None:
        self.rewards[self.chosen], self.problem = text[:20], ""

    def scroll(self, by: int) -> None:
        self.chosen = self.listed[(self.listed.index(self.chosen) + by) % len(self.listed)]

    def turn(self, by: int) -> None:
        self.choose(self.chosen, (int(self.kinds[self.chosen]) + by) % len(BASIC_KINDS))

    def choose(self, index: int, kind: int | None = None) -> None:
        self.chosen, self.problem = index, ""
        if kind is not None and kind != self.kinds[index]:
            self.kinds[index], self.rewards[index] = kind, ""

    def legend(self) -> list[str]:
        """A line for each symbol that was in doubt or has been changed."""
        if START not in self.kinds[self.counts > 0]:
            raise InputError("Choose a symbol as the start.")
        lines = []
        for index in self.listed:
            old, typed = self.refusal.tiles[index], self.rewards[index]
            try:
                reward = parse_reward(typed) if typed else None
            except InputError as error:
                raise InputError(f"For {legend_key(old.symbol)}, {error}.") from None
            kind = int(self.kinds[index])
            tile = old._replace(kind=kind, reward=reward, target=old.target if kind == old.kind else "")
            if index in self.refusal.proposed or tile != old:
                lines.append(legend_line(tile))
        return lines

    def finish(self, save_as: bool) -> None:
        try:
            legend = self.legend()
        except InputError as error:
            self.problem = str(error)
        else:
            self.dismiss()
            self.accept(legend, save_as)

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(1040), ui.px(max(420, 170 + ROW * len(self.listed)))

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside = self.frame(ui, rect, f"What do the symbols in {PurePath(self.refusal.source).name} mean?")
        self.field = rect
        foot = take_bottom(inside, ui.px(46), ui.px(6)).inflate(0, -ui.px(10))
        opening, saving = (take_right(foot, ui.px(160), ui.px(10)) for _ in range(2))
        ui.button(opening, "Open (Enter)", partial(self.finish, False), chosen=ui.theme.ink)
        ui.button(saving, "Save as (Ctrl+S)", partial(self.finish, True))
        advice = "These are guesses. Arrows choose; type a reward if it has its own. The file stays as it is."
        colour = ui.theme.warning if self.problem else ui.theme.quiet
        ui.paragraph(self.problem or advice, foot, 13, colour)
        picture, table = columns(inside, [max(1, inside.width - ui.px(676)), ui.px(660)], ui.px(16))
        self.draw_map(ui, picture)
        self.draw_table(ui, table)

    def draw_table(self, ui: Ui, rect: Rect) -> None:
        heading = take_top(rect, ui.px(22))
        room, place = max(1, rect.height // ui.px(ROW)), self.listed.index(self.chosen)
        self.first = min(max(self.first, place - room + 1), place)
        more = f" {place + 1} of {len(self.listed)}" if room < len(self.listed) else ""
        ui.label(f"symbol{more}", (heading.left + ui.px(8), heading.centery), 13, ui.theme.quiet, bold=True)
        ui.caption("reward", take_right(heading, ui.px(80)), 13, ui.theme.quiet, bold=True)
        for index in self.listed[self.first : self.first + room]:
            row = take_top(rect, ui.px(ROW))
            ui.clickable(row, partial(self.choose, index))
            if index == self.chosen:
                ui.fill(ui.theme.raised, row)
            row.inflate_ip(-ui.px(8), -ui.px(6))
            name, count = take_left(row, ui.px(130)), take_left(row, ui.px(52), ui.px(10))
            text = _name(self.refusal.tiles[index].symbol)
            ui.label(text, (name.left + ui.px(4), name.centery), 15, room=name.width - ui.px(4), bold=True)
            ui.label(f"×{self.counts[index]:,}", count.midright, 13, ui.theme.quiet, room=count.width, anchor="right")
            field = take_right(row, ui.px(72), ui.px(8))
            if self.kinds[index] != ROCK:
                ui.fill(ui.theme.page, field)
                reward = self.rewards[index]
                ui.caption(reward or "usual", field, 13, ui.theme.ink if reward else ui.theme.quiet)
            for kind, button in enumerate(columns(row, [1] * len(BASIC_KINDS), ui.px(3))):
                if kind == self.kinds[index]:
                    _swatch(ui, button, kind)
                else:
                    ui.button(
                        button, KIND_NAMES[kind], partial(self.choose, index, kind), size=13, ground=ui.theme.page
                    )

    def draw_map(self, ui: Ui, rect: Rect) -> None:
        cells = self.refusal.cells
        height, width = cells.shape
        size = min(rect.width / width, rect.height / height, ui.px(56))
        size = int(size) if size >= 4 else size
        board = Rect(0, 0, max(1, width * size), max(1, height * size))
        board.center = rect.center
        if size < ui.px(SMALLEST_LETTERED_CELL):
            pixels = np.array(COLOURS, np.uint8)[self.kinds][cells.T]
            ui.canvas.surface.blit(pygame.transform.scale(pygame.surfarray.make_surface(pixels), board.size), board)
            return
        for (row, column), index in np.ndenumerate(cells):
            cell = Rect(board.left + column * size, board.top + row * size, size, size)
            colour = COLOURS[self.kinds[index]]
            if index in self.listed:
                ui.clickable(cell, partial(self.choose, int(index)))
            if index == self.chosen:
                ui.fill(ui.theme.ink, cell, 0)
            ui.fill(colour, cell.inflate((-4, -4) if index == self.chosen else (-2, -2)), 0)
            symbol = self.refusal.tiles[index].symbol
            if symbol.isascii():
                ui.label(symbol, cell.center, size * 0.5 / ui.unit, theme.ink_on(colour), room=size, anchor="centre")


def _swatch(ui: Ui, rect: Rect, kind: int) -> None:
    ui.fill(ui.theme.ink, rect)
    ui.fill(COLOURS[kind], rect.inflate(-2, -2))
    ui.caption(KIND_NAMES[kind], rect, 13, theme.ink_on(COLOURS[kind]), bold=True)


def _name(symbol: str) -> str:
    """The font has no emoji, so they go by name."""
    is_picture = unicodedata.category(symbol[0]) == "So"
    return unicodedata.name(symbol[0]).lower() if is_picture else legend_key(symbol)
