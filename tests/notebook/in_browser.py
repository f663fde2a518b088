"""Runs docs/example.ipynb in real JupyterLab, uses the live window as a person would, and measures it.

    pip install notebook anywidget playwright
    python -m tests.notebook.in_browser [--host notebook] [--shots FOLDER]

It needs `chromium` on the PATH. The server listens on localhost alone, and ends with the script.
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PAGES = {"lab": "lab/tree/example.ipynb", "notebook": "notebooks/example.ipynb"}

# Notes the time of each frame that is drawn on a window, and of each key.
SPY = """
window.drawn = []; window.pressed = 0;
new MutationObserver(() => drawn.push(performance.now()))
    .observe(document.body, {subtree: true, attributeFilter: ["data-seen"]});
addEventListener("keydown", () => { pressed = performance.now(); drawn = []; }, true);
"""


@contextmanager
def jupyter(folder):
    """Yields a function from a path on the server to its address."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port, token = free.getsockname()[1], secrets.token_hex()
    own = {f"JUPYTER_{name}_DIR": str(folder / ".jupyter") for name in ("CONFIG", "DATA", "RUNTIME")}
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--expose-app-in-browser"]
    flags += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    flags += ["--JupyterNotebookApp.expose_app_in_browser=True"]
    flags += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | own | {"PYTHONPATH": str(ROOT), "JUPYTER_TOKEN": token}
    with (folder / "log").open("w") as log:
        server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *flags], cwd=folder, env=environment, stderr=log)
    try:
        wait_until(lambda: "is running at" in (folder / "log").read_text(), 60)
        yield lambda path: f"http://127.0.0.1:{port}/{path}?token={token}"
    finally:
        server.terminate()
        server.wait()


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)


class Lab:
    def __init__(self, page, folder, shots):
        self.page, self.folder, self.shots = page, folder, shots
        self.canvas = page.locator("canvas.cliffwalk").first

    def open(self, address):
        self.page.goto(address)
        self.page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel")
        self.page.evaluate(SPY)

    def command(self, name):
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)

    def python(self, expression):
        """The value of an expression in the kernel, in which `app` is that of the first window."""
        return self.page.evaluate(
            """async value => {
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const reply = await kernel.requestExecute({code: "", silent: true, user_expressions: {value}}).done;
                return reply.content.user_expressions.value.data["text/plain"];
            }""",
            f"(lambda app: {expression})(window._stream.app)",
        )

    def expect(self, expression):
        wait_until(lambda: self.python(f"bool({expression})") == "True")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def shot(self, name):
        if self.shots:
            self.page.wait_for_timeout(500)
            self.page.screenshot(path=self.shots / f"{name}.png")

    def point(self, centre):
        """Move to a point of the window, given as Python."""
        (x, y), box = json.loads(self.python(f"list({centre})")), self.canvas.bounding_box()
        scale = box["width"] / self.canvas.evaluate("canvas => canvas.width")
        self.page.mouse.move(box["x"] + x * scale, box["y"] + y * scale)

    def measure(self, what, seconds=4):
        self.page.evaluate("drawn = []")
        before = int(self.canvas.get_attribute("data-seen"))
        self.page.wait_for_timeout(1000 * seconds)
        frames, sent = self.page.evaluate("drawn.length"), int(self.canvas.get_attribute("data-seen")) - before
        print(f"{what}: {frames / seconds:.0f} frames a second, {sent / seconds / 1000:.0f} kB a second")

    def key_to_picture(self, key):
        self.page.wait_for_timeout(700)
        self.press(key)
        return self.page.wait_for_function("drawn[0] - pressed").json_value()


def check_running(lab):
    lab.command("notebook:run-all-cells")
    lab.page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(3)")
    lab.canvas.scroll_into_view_if_needed()
    lab.expect("app.session.tick > 1")
    expect(lab.page.locator("img[class^=cliffwalk-]").first).to_be_hidden()
    lab.canvas.click(position={"x": 3, "y": 3})
    lab.shot("opening")
    lab.press("ArrowRight")
    lab.expect("app.pace.tour is None")
    lab.python("setattr(app.pace, 'speed', 4)")
    lab.measure("4 steps a second")
    lab.press(*["ArrowRight"] * 12)
    lab.expect("app.pace.label == 'top speed'")
    lab.measure("top speed")


def check_keys(lab):
    cells = lab.page.locator(".jp-Cell").count()
    lab.press("Space")
    lab.expect("app.at_rest")
    times = [lab.key_to_picture("Tab") for _ in range(10)]
    print(f"key to picture: median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms")
    tick = lab.python("app.session.tick")
    lab.press("b", "b", "n", "a")  # the notebook's own B and A insert cells
    lab.expect(f"app.session.tick == {tick} - 1 and app.dialog")
    lab.shot("menu")
    lab.press("Escape", "F12", "Control+s")
    wait_until(lambda: {".png", ".cliffwalk"} <= {path.suffix for path in lab.folder.glob("cliff*")})
    assert lab.page.locator(".jp-Cell").count() == cells
    for wanted in ("document.fullscreenElement", "!document.fullscreenElement"):
        lab.press("F11")
        lab.page.wait_for_function(f"Boolean({wanted})")
        lab.page.wait_for_timeout(1000)
        lab.shot("full screen" + " left" * wanted.startswith("!"))
    for way_out in ("Escape", "Shift+Tab"):
        lab.canvas.focus()
        lab.press(way_out)
        expect(lab.canvas).not_to_be_focused()
    lab.expect("app.running and not app.dialog")


def check_pointer(lab):
    middle = "window._stream.window.boards.rects[app.display.shown].move(10, 10).center"
    lab.canvas.scroll_into_view_if_needed()
    lab.point(middle)
    lab.expect("app.pointed == (2, 6)")
    lab.page.mouse.down()
    lab.page.mouse.up()
    lab.page.mouse.wheel(0, -100)
    lab.expect("app.camera.zoom > 1")
    lab.shot("pointing")
    lab.press("0", "e")
    lab.expect("app.mode")
    lab.point(middle)
    lab.page.mouse.down()
    lab.page.mouse.up()
    lab.expect("app.document.unsaved")
    lab.press("Escape", "End", "Space")


def check_resting(lab):
    lab.expect("not app.at_rest")
    lab.page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(99)")
    lab.page.wait_for_timeout(2500)
    tick = lab.python("app.session.tick")
    lab.shot("end")
    lab.page.wait_for_timeout(1000)
    assert lab.python("app.session.tick") == tick, "it went on unseen"
    lab.page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(3)")
    lab.expect(f"app.session.tick > {tick}")
    lab.page.locator("canvas.cliffwalk").nth(1).scroll_into_view_if_needed()
    lab.page.wait_for_timeout(2000)
    lab.shot("own agent")


def check_saved(lab, address):
    lab.command("docmanager:save")
    cells = json.loads((lab.folder / "example.ipynb").read_text("utf-8"))["cells"]
    for cell in (cell for cell in cells if cell["cell_type"] == "code" and "import api" not in "".join(cell["source"])):
        assert any("image/png" in each.get("data", ()) for each in cell["outputs"]), cell
        assert all(each["output_type"] not in ("error", "stream") for each in cell["outputs"]), str(cell)[:2000]
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    lab.open(address)
    expect(lab.page.locator("img[class^=cliffwalk-]").first).to_be_visible()
    lab.shot("reopened")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", choices=PAGES, default="lab")
    parser.add_argument("--shots", type=Path, help="a folder for screenshots")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, jupyter(folder := Path(name)) as address, sync_playwright() as driver:
        shutil.copy(ROOT / "docs" / "example.ipynb", folder)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        lab = Lab(browser.new_page(viewport={"width": 1500, "height": 950}), folder, args.shots)
        lab.page.set_default_timeout(90_000)
        lab.open(address(PAGES[args.host]))
        try:
            for check in (check_running, check_keys, check_pointer, check_resting):
                check(lab)
            check_saved(lab, address(PAGES[args.host]))
        finally:
            lab.shot("last")
    print("All is well.")


if __name__ == "__main__":
    main()
