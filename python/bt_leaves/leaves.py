"""A leaf: the ports that its function declares, and the way from inputs to arguments and from a result to outputs."""

import contextlib
import inspect
import linecache
import re
import reprlib
import types
import typing
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

from .kinds import ANY, SIMPLE, Kind, kind_of
from .marks import Mark
from .places import Place, summary
from .servers import Action, Server, text_of
from .values import encode

EMPTY = inspect.Parameter.empty


class Misuse(Exception):
    """A mistake that no line of the user's raised. Without a place, it is blamed on the `def`."""

    def __init__(self, reason: str, place: Place | None = None) -> None:
        super().__init__(reason)
        self.place = place


def place_of(function: Any) -> Place:
    """Returns the line of the `def`. The code itself knows only that of the first decorator."""
    code = inspect.unwrap(function).__code__
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    below = next((i for i, line in enumerate(lines) if re.match(r"\s*(async\s+)?def\s", line)), 0)
    return Place(code.co_filename, code.co_firstlineno + below)


class Leaf:
    """It can be run only if `problems` is empty."""

    def __init__(self, function: Any, mark: Mark) -> None:
        inner = inspect.unwrap(function)
        self.function, self.mark = function, mark
        self.name: str = function.__name__
        self.place = place_of(function)
        self.is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(inner)
        self.inputs: dict[str, tuple[inspect.Parameter, Kind]] = {}
        self.servers: dict[str, Server] = {}
        self.result: Kind | None = None
        self.problems: list[str] = []
        self._globals = inner.__globals__

        if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
            self.problems.append(f"{self.name} has a yield; to wait, make it an `async def` and use await")
            return
        signature = inspect.signature(function)
        self._positional = [p for p in signature.parameters.values() if p.kind is p.POSITIONAL_ONLY]
        for parameter in signature.parameters.values():
            self._declare(f"parameter {parameter.name}", self._parameter, parameter)
        self._declare("the return type", self._returns, signature.return_annotation)

    def _declare(self, what: str, declare: Callable[[Any], None], part: Any) -> None:
        try:
            declare(part)
        except Exception as error:  # An annotation in quotes can raise anything.
            self.problems.append(f"{what} of {self.name}: {error if type(error) is TypeError else summary(error)}")

    def _resolve(self, annotation: Any) -> Any:
        holder = types.SimpleNamespace(__annotations__={"it": annotation})
        return typing.get_type_hints(holder, self._globals, include_extras=True)["it"]

    def _parameter(self, parameter: inspect.Parameter) -> None:
        port, default = parameter.name.removesuffix("_"), parameter.default
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise TypeError("* and ** declare no ports; name each one, or take a list or a dict")
        if isinstance(default, Server):
            if self.mark.condition and isinstance(default, Action):
                raise TypeError("a condition cannot send goals; use @leaf")
            self.servers[parameter.name] = default
            return
        if port in self.inputs:
            raise TypeError(f"there is a port {port} already")
        if parameter.annotation is not EMPTY:
            hint = self._resolve(parameter.annotation)
            if isinstance(hint, type) and Server in hint.__mro__:
                raise TypeError(f"give it a default, which names the server: {hint.__name__}(name, type)")
            kind = kind_of(hint)
        elif default is not EMPTY:
            kind = SIMPLE.get(type(default), ANY)
        else:
            raise TypeError(f"it needs a type, as in `{parameter.name}: float`")
        self.inputs[port] = parameter, kind

    def _returns(self, annotation: Any) -> None:
        hint = Any if annotation is EMPTY else self._resolve(annotation)
        if self.mark.condition:
            if hint is type(None) or kind_of(hint).type not in ("bool", "any"):
                raise TypeError("a condition returns a bool; use @leaf for anything else")
        elif hint not in (type(None), typing.NoReturn, getattr(typing, "Never", None)):
            self.result = kind_of(hint)

    def describe(self) -> dict[str, Any]:
        outputs = {} if self.result is None else self.result.fields or {"result": self.result}
        return {
            "name": self.name,
            "doc": inspect.getdoc(self.function) or "",
            "condition": self.mark.condition,
            "guard": self.mark.guard,
            "inputs": [_input(port, parameter.default, kind) for port, (parameter, kind) in self.inputs.items()],
            "outputs": [{"name": n.removesuffix("_"), "type": k.type, "doc": k.doc} for n, k in outputs.items()],
            "servers": [
                {"kind": s.kind, "name": s.name, "type": s.type, "set": s.ports} for s in self.servers.values()
            ],
        }

    def call(self, inputs: Mapping[str, Any], servers: dict[str, Any]) -> Any:
        arguments = dict(servers)
        for port, (parameter, kind) in self.inputs.items():
            if port in inputs:
                try:
                    arguments[parameter.name] = kind.build(inputs[port])
                except Exception as error:
                    raise Misuse(f"input {port} of {self.name}: {error}") from error
            elif parameter.default is EMPTY:
                if not kind.nullable:
                    raise Misuse(f"input {port} of {self.name} has no value")
                arguments[parameter.name] = None
        positional = [arguments.pop(parameter.name, parameter.default) for parameter in self._positional]
        return self.function(*positional, **arguments)

    def outcome(self, value: Any) -> dict[str, Any]:
        """Returns the fields of `end` for what the function returned."""
        if type(value).__module__ == "numpy" and type(value).__name__ in ("bool", "bool_"):
            value = bool(value)
        if self.mark.condition and not isinstance(value, bool):
            raise Misuse(f"the condition {self.name} returned {reprlib.repr(value)}, not True or False")
        if inspect.iscoroutine(value):
            value.close()
            raise Misuse(f"{self.name} returned a coroutine; make it an `async def`, and await that")
        kind = self.result
        status = value.name if isinstance(value, Enum) else None  # As py_trees has them.
        if status in ("RUNNING", "INVALID") and (kind is None or "SUCCESS" in type(value).__members__):
            raise Misuse(f"{self.name} returned {value}; a leaf runs until it returns, so wait in the function")
        promised = kind is not None and kind.type != "any" and not (kind.nullable and value is None)
        if promised and (value is None or kind and kind.type == "bool" and not isinstance(value, bool)):
            raise Misuse(f"{self.name} returned {reprlib.repr(value)}, which its annotation does not allow")
        fields: dict[str, Any] = {"no": True} if value is False or status == "FAILURE" else {}
        if kind is None or value is None or value is False and kind.type not in ("bool", "any"):
            return fields
        outputs = fields["outputs"] = {}
        for name, item in self._split(value, kind.fields) if kind.fields else [("result", value)]:
            if item is not None:
                try:
                    outputs[name.removesuffix("_")] = encode((kind.fields[name] if kind.fields else kind).dump(item))
                except Exception as error:
                    raise Misuse(f"output {name} of {self.name}: {error}") from error
        return fields

    def _split(self, value: Any, names: dict[str, Kind]) -> list[tuple[str, Any]]:
        if isinstance(value, Mapping) and value.keys() <= names.keys():
            return list(value.items())
        if type(value) is tuple and len(value) == len(names):
            return list(zip(names, value, strict=True))
        if not isinstance(value, Mapping) and all(hasattr(value, name) for name in names):
            return [(name, getattr(value, name)) for name in names]
        raise Misuse(f"{self.name} returned {reprlib.repr(value)}, but its outputs are {', '.join(names)}")


def _input(name: str, default: Any, kind: Kind) -> dict[str, Any]:
    optional = kind.nullable or default is not EMPTY
    port = {"name": name, "type": kind.type, "doc": kind.doc, "optional": optional, "tolerant": kind.nullable}
    scalar = kind.type in ("bool", "int", "double", "seconds", "string") or "|" in kind.type
    if scalar and not kind.type.endswith("[]") and default is not EMPTY:
        with contextlib.suppress(TypeError, ValueError):  # Python's own default does for what has no text.
            text = text_of(encode(kind.dump(default)))
            if "{" not in text:  # A tree file would mean a key by that.
                port["default"] = text
    return port
