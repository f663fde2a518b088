"""Two small dialogs: a question with buttons, and a line to type."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pygame import Rect

from simulator.errors import InputError
from simulator.ui.drawing.widgets import Action, Key, Ui, columns, take_bottom, take_right, take_top
from simulator.ui.state.screen import Dialog


class Confirm(Dialog):
    def __init__(self, text: str, answers: Mapping[str, Action], refusal: str = "Cancel", default: str = "") -> None:
        """Enter gives the `default` answer, or else the refusal."""
        self.text = text
        self.answers: dict[str, Action] = {**answers, refusal: lambda: None}
        self.chosen = list(self.answers).index(default or refusal)

    def bindings(self) -> Sequence[Key]:
        initials = [Key(name[0], name[0].lower(), name, partial(self.answer, i)) for i, name in enumerate(self.answers)]
        return [
            Key("Enter", "return", "", lambda: self.answer(self.chosen)),
            Key("←", "left", "", partial(self.scroll, -1)),
            Key("→", "right tab", "", partial(self.scroll, 1)),
            *initials,
        ]

    def scroll(self, by: int) -> None:
        self.chosen = (self.chosen + by) % len(self.answers)

    def answer(self, index: int) -> None:
        self.dismiss()
        list(self.answers.values())[index]()

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(560), ui.px(130) + ui.paragraph_height(self.text, 15, ui.px(520))

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside = self.frame(ui, rect, "One moment")
        buttons = columns(take_bottom(inside, ui.px(46)).inflate(0, -ui.px(10)), [1] * len(self.answers), ui.px(10))
        ui.paragraph(self.text, inside, 15)
        for index, (name, button) in enumerate(zip(self.answers, buttons, strict=True)):
            chosen = ui.theme.ink if index == self.chosen else None
            ui.button(button, f"{name} ({name[0]})", partial(self.answer, index), chosen=chosen)


class Prompt(Dialog):
    """Stays open, with the reason, for as long as what is typed is refused."""

    def __init__(
        self, title: str, text: str, accept: Callable[[str], object], note: str = "", advice: str = ""
    ) -> None:
        """`advice` stands below the text until there is a `note`, which is a warning."""
        self.title, self.text, self.accept, self.note, self.advice = title, text, accept, note, advice
        self.untouched = True  # the first key replaces the suggestion, unless it is → or End

    def bindings(self) -> Sequence[Key]:
        return [
            Key("Enter", "return", "", self.submit),
            Key("", "backspace", "", lambda: self.set_text(self.text[:-1]), repeats=True),
            Key("", "right end", "", lambda: self.set_text(self.text)),
        ]

    def write(self, text: str) -> None:
        self.set_text(text if self.untouched else self.text + text)

    def set_text(self, text: str) -> None:
        self.text, self.untouched = text[:500], False

    def submit(self) -> None:
        try:
            self.accept(self.text)
        except InputError as error:
            self.note = str(error)
        else:
            self.dismiss()

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(720), ui.px(200)

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside = self.frame(ui, rect, self.title)
        field = self.field = take_top(inside, ui.px(38), ui.px(10))
        ui.button(take_right(field, ui.px(110), ui.px(10)), "OK (Enter)", self.submit, chosen=ui.theme.ink)
        ui.fill(ui.theme.page, field)
        selected = self.untouched and not self.composing
        text, left = self.text * (selected or not self.untouched) + self.composing, field.left + ui.px(10)
        while text and ui.width(text, 15) > field.width - ui.px(24):
            text = text[1:]
        width = ui.width(text, 15)
        if selected:
            ui.fill(ui.theme.raised, Rect(left, field.top, width, field.height).inflate(0, -ui.px(12)), 0)
        ui.label(text, (left, field.centery), 15)
        composed = min(ui.width(self.composing, 15), width)
        ui.fill(ui.theme.accent, Rect(left + width - composed, field.bottom - ui.px(8), composed, ui.px(2)), 0)
        ui.fill(ui.theme.accent, Rect(left + width + 1, field.top, ui.px(2), field.height).inflate(0, -ui.px(14)), 0)
        ui.paragraph(self.note or self.advice, inside, 14, ui.theme.warning if self.note else ui.theme.quiet)
