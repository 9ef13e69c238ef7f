"""Finds the line of the user's own code that a failure or a wait is to be blamed on."""

import gc
import os
import sys
import threading
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any, NamedTuple

RUNNER = os.path.dirname((lambda: None).__code__.co_filename) + os.sep  # An embedded module has no __file__.
STDLIB = os.path.dirname(os.__file__) + os.sep
MAX_TEXT = 1 << 16


class Place(NamedTuple):
    file: str
    line: int


class Home:
    """The file that the user named, and the folder of its neighbours."""

    def __init__(self, named: str) -> None:
        self.named = named
        self.file = os.path.abspath(named)
        self.folder = os.path.join(os.path.dirname(self.file), "")

    def owns(self, file: str) -> bool:
        if file == self.file:
            return True
        if not file.startswith(self.folder) or file.startswith((RUNNER, STDLIB)):
            return False
        return {"site-packages", "dist-packages"}.isdisjoint(file.removeprefix(self.folder).split(os.sep))

    def innermost(self, places: Iterable[Place], otherwise: Place) -> Place:
        """Returns the last of the places that is the user's."""
        return next((place for place in reversed(list(places)) if self.owns(place.file)), otherwise)

    def raised_at(self, error: BaseException, otherwise: Place) -> Place:
        places = [Place(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append(Place(error.filename, error.lineno or 0))
        return self.innermost(places, otherwise)

    def short(self, place: Place) -> str:
        return f"{place.file.removeprefix(self.folder)}:{place.line}"

    def fields(self, place: Place) -> dict[str, Any]:
        """Returns the place for a message, with the path spelled as the user spelled it."""
        file = self.named if place.file == self.file else place.file
        if file.startswith(self.folder) and file != self.named:
            file = os.path.join(os.path.dirname(self.named), file.removeprefix(self.folder))
        return {"file": file, "line": place.line or 0}


def calling(thread: threading.Thread) -> list[FrameType]:
    """Returns a thread's frames, outermost first."""
    top = sys._current_frames().get(thread.ident or 0)
    return [frame for frame, _ in traceback.walk_stack(top)][::-1] if top else []


def awaiting(step: Any) -> list[FrameType]:
    """Returns a suspended coroutine's frames, outermost first."""
    frames: list[FrameType] = []
    while True:
        if type(step).__name__.startswith("async_generator_a"):  # It has no attribute for its generator.
            step = gc.get_referents(step)[0]
        frame = getattr(step, "cr_frame", None) or getattr(step, "ag_frame", None)
        if frame is None:
            return frames
        frames.append(frame)
        step = getattr(step, "cr_await", None) or getattr(step, "ag_await", None)


def text(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)[:MAX_TEXT]
    except Exception:
        return ""


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {text(error)}".removesuffix(": ")


def trace(error: BaseException) -> str:
    """Returns the traceback without the runner's frames."""
    report = traceback.TracebackException.from_exception(error)
    parts = [report]
    for part in parts:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith((RUNNER, "<frozen importlib"))]
        parts += filter(None, [part.__cause__, part.__context__, *(getattr(part, "exceptions", None) or ())])
    whole = "".join(report.format())
    return whole if len(whole) <= 2 * MAX_TEXT else f"{whole[:MAX_TEXT]}\n...\n{whole[-MAX_TEXT:]}"
