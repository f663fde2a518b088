"""The widget that carries the window's stream, and the still picture that a saved notebook keeps of it."""

import time
import uuid
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.display import DisplayHandle, display

from simulator.ui.notebook.events import Message
from simulator.ui.notebook.stream import Stream
from simulator.ui.state.app import App

STILL_SECONDS = 5  # between new still pictures, while the run goes on


class LiveWindow(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = Path(__file__).with_name("page.js").read_text("utf-8")
    still = traitlets.Unicode().tag(sync=True)  # the class of the still picture, which the page hides

    def __init__(self, app: App) -> None:
        self._stream, self._handle = Stream(app, self.send), DisplayHandle()
        self._still_due, self._still_sent = 0.0, 0  # when the next still is due; the bytes sent by the last
        super().__init__(still=f"cliffwalk-{uuid.uuid4().hex}")
        self.on_msg(lambda _widget, message, _buffers: self._receive(message))

    def close(self) -> None:
        self._stream.close()
        super().close()

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_()
        display(data | {"text/plain": repr(self)}, metadata=metadata, raw=True)
        self._handle.display(self._still(), raw=True)

    def _receive(self, message: Message) -> None:
        stream, now = self._stream, time.monotonic()
        stream.receive(message)
        is_due = not message["events"] and (now >= self._still_due or stream.app.at_rest)
        if is_due and stream.sent != self._still_sent:
            self._still_due, self._still_sent = now + STILL_SECONDS, stream.sent
            self._handle.update(self._still(), raw=True)

    def _still(self) -> dict[str, Any]:
        png = self._stream.encoded(self._stream.surface.get_rect())
        image = f'<img class="{self.still}" alt="The Cliffwalk window" src="data:image/png;base64,{png}">'
        return {"image/png": png, "text/html": image}

    def __repr__(self) -> str:
        return "<Cliffwalk's window, which is live while a notebook runs this cell>"
