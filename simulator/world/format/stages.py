"""The lines such as `after 3000 steps:`, each of which begins a later map."""

import re
from typing import NamedTuple

from simulator.errors import InputError
from simulator.world.format.lines import Line
from simulator.world.level import STAGE_COUNT, check_moments

_HEADING = re.compile(r"after\s++(\S++)\s*+(step|episode)s?\s*+([:：]?)\s*+(?:#.*)?", re.IGNORECASE)
_ATTEMPT = re.compile(r"after\s[^:：]{0,40}[:：]\s*+(?:#.*)?", re.IGNORECASE)


class Heading(NamedTuple):
    line: Line
    unit: str
    after: int


def find_headings(lines: list[Line]) -> list[Heading]:
    headings: list[Heading] = []
    top = next((line for line in lines if not line.unquoted.startswith("#") and ":" not in line.text), None)
    for line in lines:
        match = _HEADING.fullmatch(line.unquoted)
        if match and (match[3] or line is not top):  # on top and with no colon, it is a title
            try:
                headings.append(Heading(line, match[2].lower() + "s", int(STAGE_COUNT.parse(match[1]))))
                check_moments([(heading.unit, heading.after) for heading in headings])
            except InputError as error:
                raise line.refusal(str(error), match.start(1)) from None
        elif _ATTEMPT.fullmatch(line.unquoted):
            raise line.refusal("a later map begins with a line such as 'after 3000 steps:' or 'after 100 episodes:'")
    return headings
