"""The arguments that commands share, and the level and settings that they come to."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from algorithms.methods import METHODS
from simulator.errors import InputError
from simulator.session.choices import configure, idle_notices, parse_choices, parse_count
from simulator.session.policy_files import policy_notice
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, Settings, Value, show_value
from simulator.world.level import Level
from simulator.world.loading import find_level, load_level
from simulator.world.reach import remarks

if TYPE_CHECKING:
    from simulator.session.timeline import Session

COMMON_SETTINGS = ("step", "pit", "terminal", "slip", "algorithm", "seed", "gamma", "epsilon", "alpha", "initial-q")
EPISODES_DEFAULT = "(default: 500, or more while the result is unfinished)"


class Choice(NamedTuple):
    """What the arguments ask for. A flag beats the file, and the file beats the default."""

    level: Level
    settings: Settings
    given: dict[str, Value]  # the flags, parsed
    path: Path  # of the level or the snapshot
    resumed: "Session | None" = None
    shown: int = 0  # the slot that has `settings`
    as_filed: Level | None = None  # the level without the flags

    def session(self) -> "Session":
        """Two runners: those resumed, or the chosen algorithm and its rival."""
        from simulator.session.checkpoints import Setup
        from simulator.session.resuming import with_rival
        from simulator.session.timeline import Session

        if self.resumed:
            return with_rival(self.resumed)
        return Session.start(Setup(self.level, (self.settings, self.settings.rival())))


def add_options(
    parser: argparse.ArgumentParser, names: Iterable[str] = ALL_SETTINGS, resume: bool = True, **how: Any
) -> None:
    """Add LEVEL, --legend, --resume and a flag for each of these settings."""
    parser.usage = "%(prog)s [LEVEL] [options]"
    parser.add_argument("level", nargs="?", metavar="LEVEL", help="a file or a shipped level's name (default: cliff)")
    parser.add_argument("--legend", type=_legend_line, nargs="+", action="extend", default=[], metavar="LINE",
                        help='what symbols of the map mean, as in --legend "0: grass" "1: rock"')  # fmt: skip
    if resume:
        parser.add_argument("--resume", type=Path, metavar="FILE", help="go on from a snapshot")
    rules, learner = parser.add_argument_group("the level's rules"), parser.add_argument_group("learner options")
    if names is ALL_SETTINGS:
        parser.add_argument("--help-all", action="help", help="show every setting")
        learner.description = "--algorithm NAME --help adds the settings of that algorithm, and --help-all shows all."
    for name in names:
        setting = ALL_SETTINGS[name]
        own = ", or a .py file of your own" if name in ("algorithm", "versus") else ""
        own += ", or a file of arrows or a saved run" * (name == "policy")
        (rules if name in RULE_SETTINGS else learner).add_argument(
            f"--{name}",
            dest=f"setting {name}",
            metavar="WORD" if setting.limits is None else "N",
            help=f"{setting.help}: {setting.allowed}{own} (default: {show_value(setting.default)})",
            **(how | _switch(how) if setting.words == ("off", "on") else how),
        )
    if "algorithm" in names:
        text = "a keyword of your own Agent class" + ", or a list as in bonus=0,0.1,1" * bool(how)
        learner.add_argument("--set", type=_assignment, action="append", default=[], metavar="NAME=VALUE", help=text)
        parser.set_defaults(takes_lists=bool(how))


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = map(str.strip, text.partition("="))
    if not (name and value):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form bonus=0.1")
    return name.strip("_").replace("_", "-"), value


def hide_rare_settings(parser: argparse.ArgumentParser, words: Sequence[str], *also: str) -> None:
    """Leave in the help the common settings, and those of the algorithms that the command line names."""
    named = {part for word in words for part in re.split("[,=]", word.lower())} & METHODS.keys()
    shown = {*COMMON_SETTINGS, *also, *(name for each in named for name in METHODS[each].setting_names)}
    if "--help-all" not in words and "--help-all" in parser._option_string_actions:
        for name in ALL_SETTINGS.keys() - shown:
            parser._option_string_actions[f"--{name}"].help = argparse.SUPPRESS


def _switch(how: dict[str, Any]) -> dict[str, Any]:
    """A setting that is off or on may be given bare, for on."""
    return {"nargs": "*", "action": _ExtendOrOn} if "nargs" in how else {"nargs": "?", "const": "on"}


class _ExtendOrOn(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option: str | None = None) -> None:
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or []), *(values or ["on"])])


def _legend_line(text: str) -> str:
    if not {":", "="} & {*text}:
        raise argparse.ArgumentTypeError(f'{text!r} is not a line such as "0: grass"; quote each, and put LEVEL first')
    return text.strip()


def flags(args: argparse.Namespace) -> dict[str, Any]:
    """The settings that were given, as typed."""
    typed = {name: getattr(args, f"setting {name}", None) for name in ALL_SETTINGS}
    for name, value in getattr(args, "set", ()):
        typed[name] = [*(typed.get(name) or ()), value] if args.takes_lists else value
    return {name: text for name, text in typed.items() if text is not None}


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=count(), metavar="N", help="cores to use (default: all); results do not change")


def count(name: str = "it", low: int = 1) -> Callable[[str], int]:
    """An argparse type for a whole number."""

    def parse(text: str) -> int:
        try:
            return parse_count(name, text, low)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse


def notice(*lines: str) -> None:
    for line in filter(None, lines):
        print(f"note: {line}", file=sys.stderr)


def choose(args: argparse.Namespace, rival: bool = False) -> Choice:
    """Read the level or snapshot and apply the flags. With `rival`, a flag may be for the second runner alone."""
    given = parse_choices(flags(args))
    choice = _resumed(args, given) if hasattr(args, "resume") else None
    if choice is None:
        level, path = read_level(args)
        choice = Choice(*configure(level, given), given, path, as_filed=level)
    notice(*remarks(choice.level, choice.settings.gamma))
    notice(policy_notice(choice.level, choice.settings))
    if hasattr(args, "resume"):  # solve has no learner for a setting to be idle in
        others = [choice.settings.rival()] * rival
        if getattr(args, "against", None):
            others.append(choice.settings.changed({"algorithm": args.against}))
        notice(*idle_notices(given, [choice.settings, *others]))
    return choice


def read_level(args: argparse.Namespace) -> tuple[Level, Path]:
    path = find_level("cliff" if args.level is None else args.level)
    if path.suffix.lower() == ".cliffwalk":
        raise InputError(f"{path} is a snapshot, and this command needs a level; train, render and the window open it")
    return load_level(path, args.legend), path


def inputs(args: argparse.Namespace) -> list[Path]:
    """The level, snapshot, rules and policies that the arguments name."""
    words = [word for typed in flags(args).values() for word in ([typed] if isinstance(typed, str) else typed)]
    rules = [Path(part) for word in words for part in word.split(",") if os.path.isfile(part)]  # noqa: PTH113
    return [*rules, *filter(None, (args.level and find_level(args.level), getattr(args, "resume", None)))]


def _resumed(args: argparse.Namespace, given: dict[str, Value]) -> Choice | None:
    from simulator.session.resuming import resume_session
    from simulator.session.snapshot.file import is_snapshot

    named = None if args.level is None else find_level(args.level)
    path = args.resume or (named if named and is_snapshot(named) else None)
    if path is None:
        return None
    level = load_level(named, args.legend) if named and named != path else None
    if args.legend and level is None:
        raise InputError(f"--legend is for a level file, and {path} is a snapshot; leave it out, or name LEVEL too")
    session, slot = resume_session(path, given, level, notice)
    return Choice(session.level, session.setup.settings[slot], given, path, session, slot)
