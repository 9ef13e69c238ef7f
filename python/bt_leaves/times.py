"""Replaces functions of the module `time`, for the user's own code."""

import sys
import time
from collections.abc import Callable
from typing import Any

SLICE = 0.25  # Seconds. An exception that is raised in a thread lands only between two calls.


class Replacement:
    """Stands for a function of `time`. It is no function, so that it does not become a method in a class."""

    def __init__(self, name: str, ours: Callable[..., Any], applies: Callable[[], bool]) -> None:
        self._real, self._ours, self._applies = getattr(time, name), ours, applies
        self.__name__, self.__module__ = name, "time"

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, *arguments: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if caller.partition(".")[0] not in sys.stdlib_module_names and self._applies():
            return self._ours(*arguments)
        return self._real(*arguments)


def replace(name: str, ours: Callable[..., Any], applies: Callable[[], bool]) -> None:
    setattr(time, name, Replacement(name, ours, applies))


def sleep_in_slices(applies: Callable[[], bool]) -> None:
    """Lets an interrupt end a long sleep."""
    sleep, now = time.sleep, time.monotonic

    def sliced(seconds: float) -> None:
        end = now() + seconds
        while seconds > SLICE:
            sleep(SLICE)
            seconds = max(end - now(), 0)
        sleep(seconds)

    replace("sleep", sliced, applies)
