"""Runs the user's file, and finds its leaves."""

import codecs
import contextlib
import importlib.util
import linecache
import os
import sys
import types
from typing import Any

from .leaves import Leaf, Misuse, place_of
from .marks import mark_of
from .places import STDLIB, Home, Place, summary, trace


def load(home: Home, source: bytes) -> tuple[dict[str, Leaf], list[dict[str, Any]]]:
    """Returns the leaves that can be run, and the errors."""
    leaves: dict[str, Leaf] = {}
    errors: list[dict[str, Any]] = []
    whole = Place(home.file, 0)

    def report(place: Place, message: str) -> None:
        errors.append(home.fields(place) | {"message": message})

    try:
        module = _run(home, source)
    except Misuse as error:
        report(whole, str(error))
        return leaves, errors
    except BaseException as error:
        place = home.raised_at(error, whole)
        report(place, summary(error))
        if not isinstance(error, (SyntaxError, ImportError)) and place != whole:
            print(trace(error), end="", file=sys.stderr)  # The protocol has room only for the last line.
        return leaves, errors

    named: dict[str, Any] = {}
    for function in list(vars(module).values()):
        mark = mark_of(function)
        if mark is None or named.get(function.__name__) is function:
            continue
        name = function.__name__
        if other := named.get(name) or mark.hides:
            report(place_of(function), f"there is a leaf {name} already, at {home.short(place_of(other))}")
            continue
        named[name] = function
        leaf = Leaf(function, mark)
        for problem in leaf.problems:
            report(leaf.place, problem)
        if not leaf.problems:
            leaves[name] = leaf
    if not leaves and not errors:
        report(whole, "the file has no leaves; put @leaf or @condition above a function that is not in a class")
    return leaves, sorted(errors, key=lambda error: (error["file"], error["line"]))


def _run(home: Home, source: bytes) -> types.ModuleType:
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in source[:2]:
        raise Misuse("the file is in UTF-16, which Python cannot read; save it as UTF-8")
    code = compile(source, home.file, "exec", dont_inherit=True)
    if b"bt_leaves" not in source:
        raise Misuse("the file was not run, since it does not use bt_leaves; begin with `from bt_leaves import leaf`")
    # Tracebacks are to show the lines that run, even after an edit. An entry with no time is never read again.
    with contextlib.suppress(SyntaxError, UnicodeError):  # The compiler overlooks stray bytes in a comment.
        lines = [line + "\n" for line in importlib.util.decode_source(source).split("\n")]
        linecache.cache[home.file] = len(source), None, lines, home.file

    # Neighbours come before installed packages, as for a script, but cannot shadow the standard library.
    last = max((i for i, folder in enumerate(sys.path) if _is_stdlib(folder)), default=len(sys.path))
    sys.path.insert(last + 1, os.path.dirname(home.file))
    name = os.path.splitext(os.path.basename(home.file))[0].replace(".", "_")
    while name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = home.file
    sys.argv[:] = [home.file]
    exec(code, vars(module))
    return module


def _is_stdlib(folder: str) -> bool:
    return os.path.join(folder, "") == STDLIB or os.path.basename(folder) == "lib-dynload"
