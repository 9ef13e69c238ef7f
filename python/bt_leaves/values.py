"""Values, and their form in the protocol."""

import base64
import dataclasses
import json
import math
import os
from array import array
from collections.abc import Mapping, Sequence, ValuesView
from collections.abc import Set as AbstractSet
from datetime import timedelta
from enum import Enum
from typing import Any

from . import rosidl

MAX_LINE = 64 << 20
MAX_DEPTH = 100


@dataclasses.dataclass(frozen=True)
class Pose:
    """A place and a heading, in metres and radians. The stamp is in seconds since 1970."""

    x: float
    y: float
    yaw: float = 0.0
    frame: str = ""
    z: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0
    stamp: float = 0.0

    def distance_to(self, other: "Pose") -> float:
        """Returns the length of the straight line to a pose, which is taken to be in the same frame."""
        return math.dist((self.x, self.y, self.z), (other.x, other.y, other.z))


class Message(dict[str, Any]):
    """A record or a ROS message. Its fields are attributes too, except those that dict has, such as `values`."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no field {name!r} among: {', '.join(map(str, self))}") from None


def word(member: Enum) -> str:
    return member.value if isinstance(member.value, str) else member.name


def encode(value: Any, depth: int = 0) -> Any:
    """Returns what JSON can hold. It raises TypeError or ValueError for a value that has no such form."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        if not -(1 << 63) <= value < 1 << 64:
            raise ValueError("an integer has more than 64 bits")
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"$float": str(float(value))}
    if depth > MAX_DEPTH:
        raise ValueError(f"a value contains itself, or is nested more than {MAX_DEPTH} deep")
    depth += 1
    if isinstance(value, Pose):
        numbers = ("x", "y", "z", "roll", "pitch", "yaw", "stamp")
        return {"$pose": {n: encode(float(getattr(value, n))) for n in numbers} | {"frame": str(value.frame)}}
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$bytes": base64.b64encode(bytes(value)).decode()}
    if isinstance(value, Mapping):
        return {_key(key): encode(item, depth) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return encode(dict(zip(value._fields, value, strict=True)), depth)
    if isinstance(value, (Sequence, array, ValuesView)):
        return [encode(item, depth) for item in value]
    if isinstance(value, AbstractSet):
        items = [encode(item, depth) for item in value]
        try:
            return sorted(items)
        except TypeError:
            return items
    return encode(_simplify(value), depth)


def _simplify(value: Any) -> Any:
    if isinstance(value, Enum):
        return word(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if rosidl.is_message(type(value)):
        return rosidl.fields(value)
    if hasattr(type(value), "tolist"):  # numpy's arrays and scalars
        return value.tolist()
    raise TypeError(f"a value of type {type(value).__qualname__} cannot be sent")


def _key(key: Any) -> str:
    plain = encode(key)
    if not isinstance(plain, (str, int)):
        raise TypeError(f"a key of a record must be text, not {type(key).__qualname__}")
    return plain if isinstance(plain, str) else str(int(plain))


def _decode(fields: dict[str, Any]) -> Any:
    if len(fields) == 1:
        try:
            if "$float" in fields:
                return float(fields["$float"])
            if "$bytes" in fields:
                return base64.b64decode(fields["$bytes"])
            if "$pose" in fields:
                return pose_of(fields["$pose"])
        except (TypeError, ValueError):
            pass  # It is a record that only looks like one of these.
    return Message(fields)


def pose_of(fields: Any) -> Pose:
    given = {"x": 0.0, "y": 0.0, **fields}
    parts: dict[str, Any] = {
        name: given[name] if name == "frame" else float(given[name]) for name in Pose.__match_args__ if name in given
    }
    return Pose(**parts)


_decoder = json.JSONDecoder(object_hook=_decode)
_encoder = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":"))


def parse(line: bytes) -> Message:
    message: Message = _decoder.decode(line.decode(errors="replace"))
    return message


def line_of(**message: Any) -> bytes:
    """Returns a message of the protocol, whose values have been through encode."""
    line = _encoder.encode(message).encode(errors="replace") + b"\n"
    if len(line) > MAX_LINE:
        raise ValueError(f"{len(line) >> 20} MiB cannot be sent; the limit is {MAX_LINE >> 20} MiB")
    return line
