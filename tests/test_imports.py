"""No module imports itself through others, even inside a function or under TYPE_CHECKING."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_there_are_no_import_cycles():
    paths = [path for package in ("algorithms", "simulator") for path in (ROOT / package).rglob("*.py")]
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in paths}
    graph = {name: modules.keys() & imported_by(path) for name, path in modules.items()}
    assert "simulator.ui.state.app" in graph["simulator.ui.window.loop"]
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the cycle
