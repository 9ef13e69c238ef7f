"""What an annotation means: the type of a port, and how a value becomes what the function expects."""

import dataclasses
import re
import reprlib
import sys
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from enum import Enum
from pathlib import PurePath
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from . import rosidl
from .values import Message, Pose, pose_of, word

ACCEPTED = (
    "bool, int, float, str, bytes, timedelta, Path, Pose, dict, list[X], tuple[X, ...], X | None, a Literal of words, "
    "an Enum, a dataclass, a NamedTuple, a TypedDict, numpy.ndarray, a ROS message class or Any"
)


def _same(value: Any) -> Any:
    return value


@dataclasses.dataclass(frozen=True)
class Kind:
    type: str
    build: Callable[[Any], Any] = _same  # For an input. Inside a record, nothing has checked the value yet.
    dump: Callable[[Any], Any] = _same  # For an output, where the annotation says more than the value does.
    nullable: bool = False
    doc: str = ""
    fields: "dict[str, Kind] | None" = None  # Of a class with named fields.


def _expect(value: Any, what: str, *classes: type) -> Any:
    if not isinstance(value, classes):
        raise TypeError(f"expected {what}, got {reprlib.repr(value)}")
    return value


def _bool(value: Any) -> Any:
    return value in (1, "true") if value in (0, 1, "true", "false") else _expect(value, "true or false", bool)


def _int(value: Any) -> int:
    return int(value if isinstance(value, float) and value.is_integer() else _expect(value, "an integer", int, str))


def _float(value: Any) -> float:
    return float(_expect(value, "a number", float, int, str))


def _widen(value: Any) -> Any:
    return float(value) if isinstance(value, int) or getattr(value, "shape", None) == () else value


def _pose(value: Any) -> Pose:
    if isinstance(value, dict) and "x" in value and "y" in value:
        return pose_of(value)
    pose: Pose = _expect(value, "a pose", Pose)
    return pose


def _items(value: Any) -> Any:
    return _expect(value, "a list", list, bytes)


def _entries(value: Any) -> Any:
    return _expect(value, "a record", dict)


ANY = Kind("any")
SIMPLE: dict[Any, Kind] = {
    Any: ANY,
    object: ANY,
    bool: Kind("bool", _bool),
    int: Kind("int", _int),
    float: Kind("double", _float, _widen),
    str: Kind("string", lambda value: _expect(value, "text", str)),
    bytes: Kind("bytes", lambda value: bytes(_items(value))),
    timedelta: Kind("seconds", lambda value: timedelta(seconds=_float(value)), _widen),
    Pose: Kind("pose", _pose),
}


def kind_of(hint: Any, records: dict[type, Kind] | None = None) -> Kind:
    """Raises TypeError for an annotation that no port can have. `records` lets a class refer to itself."""
    records = {} if records is None else records
    origin, args = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        doc = next((note for note in args[1:] if isinstance(note, str)), "")
        return dataclasses.replace(kind_of(args[0], records), doc=doc)
    if origin in (Union, types.UnionType) and len(args) == 2 and type(None) in args:
        kind = kind_of(args[args[0] is type(None)], records)
        return dataclasses.replace(kind, build=lambda v: None if v is None else kind.build(v), nullable=True)
    if origin is Literal and all(isinstance(arg, str) for arg in args):
        return _words({arg: arg for arg in args})
    if getattr(origin, "_name", "") in ("Required", "NotRequired"):
        return kind_of(args[0], records)
    if hasattr(hint, "__supertype__"):  # NewType
        return kind_of(hint.__supertype__, records)
    if type(hint).__name__ == "TypeAliasType":
        return kind_of(hint.__value__, records)
    if origin is Any or isinstance(origin, type):
        if origin in SIMPLE:
            return SIMPLE[origin]
        if issubclass(origin, Enum):
            return _words({word(member): member for member in origin})
        if issubclass(origin, PurePath):
            return Kind("string", origin)
        if dataclasses.is_dataclass(origin) or hasattr(origin, "_fields") or hasattr(origin, "__required_keys__"):
            return records.get(origin) or _record(origin, records)
        if rosidl.is_message(origin):
            return Kind(rosidl.type_name(origin), lambda value: rosidl.build(origin, value))
        if (origin.__module__, origin.__name__) == ("numpy", "ndarray"):
            return Kind("any[]", _ndarray)
        if origin in (list, Sequence) or origin is tuple and (not args or args[-1] is ...):
            return _list(tuple if origin is tuple else list, kind_of(args[0], records) if args else ANY)
        if origin is tuple:
            return _tuple([kind_of(arg, records) for arg in args])
        if origin in (dict, Mapping, Message) and args[:1] in ((), (str,), (Any,)):
            return _dict(kind_of(args[1], records) if len(args) > 1 else ANY)
    raise TypeError(f"no port can hold {origin.__name__ if type(hint) is type else hint}; use {ACCEPTED}")


def _words(choices: dict[str, Any]) -> Kind:
    def build(value: Any) -> Any:
        for text, choice in choices.items():
            if value in (text, choice):
                return choice
        raise ValueError(f"expected one of {', '.join(choices)}, got {reprlib.repr(value)}")

    # A single word, or one with punctuation, could be read as the name of another type.
    listable = len(choices) > 1 and all(re.fullmatch(r"[\w.+-]+", text) for text in choices)
    return Kind("|".join(choices) if listable else "string", build, lambda v: word(v) if isinstance(v, Enum) else v)


def _array_of(kinds: list[Kind]) -> str:
    alike = all(kind.type == kinds[0].type and not kind.nullable for kind in kinds)
    return kinds[0].type + "[]" if alike and not kinds[0].type.endswith("[]") else "any[]"


def _list(cls: type, kind: Kind) -> Kind:
    return Kind(
        _array_of([kind]),
        lambda value: cls(map(kind.build, _items(value))),
        lambda value: [kind.dump(item) for item in value] if type(value) in (list, tuple) else value,
    )


def _tuple(kinds: list[Kind]) -> Kind:
    def pairs(value: Any) -> "zip[tuple[Kind, Any]]":
        if len(value) != len(kinds):
            raise ValueError(f"expected {len(kinds)} values, got {len(value)}")
        return zip(kinds, value, strict=True)

    return Kind(
        _array_of(kinds),
        lambda value: tuple(kind.build(item) for kind, item in pairs(_items(value))),
        lambda value: [kind.dump(item) for kind, item in pairs(value)],
    )


def _dict(kind: Kind) -> Kind:
    return Kind("record", lambda value: Message({key: kind.build(v) for key, v in _entries(value).items()}))


def _ndarray(value: Any) -> Any:
    numpy = sys.modules["numpy"]  # The annotation came from it.
    if isinstance(value, bytes):
        return numpy.frombuffer(bytearray(value), "uint8")
    return numpy.array([float(item) if isinstance(item, str) else item for item in _items(value)])


def _record(cls: Any, records: dict[type, Kind]) -> Kind:
    fields: dict[str, Kind] = {}
    hints = typing.get_type_hints(cls, include_extras=True)
    if dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
        given = [field for field in dataclasses.fields(cls) if field.init]
        accepted = [field.name for field in given]
        required = [field.name for field in given if field.default is field.default_factory is dataclasses.MISSING]
    elif issubclass(cls, tuple):
        names = accepted = list(cls._fields)
        required = [name for name in names if name not in cls._field_defaults]
    else:
        names = accepted = list(hints)
        required = [name for name in names if name in cls.__required_keys__]
    make: Callable[..., Any] = cls

    def build(value: Any) -> Any:
        arguments = {}
        for name in accepted:
            key = name if name in _entries(value) else name.removesuffix("_")
            if key in value or name in required and fields[name].nullable:
                try:
                    arguments[name] = fields[name].build(value.get(key))
                except (TypeError, ValueError) as error:
                    raise ValueError(f"field {key}: {error}") from error
            elif name in required:
                raise ValueError(f"the record has no field {key}")
        return make(**arguments)

    records[cls] = Kind("record", build, fields=fields)
    for name in names:
        try:
            fields[name] = kind_of(hints.get(name, Any), records)
        except TypeError as error:
            raise TypeError(f"field {name} of {cls.__name__}: {error}") from None
    # The executor converts poses and messages, so it has to know where they are.
    typed = [f"{name.removesuffix('_')}={k.type}" for name, k in fields.items() if re.search(r"^pose|/|{", k.type)]
    if typed:
        records[cls] = Kind("{" + ",".join(typed) + "}", build, fields=fields)
    return records[cls]
