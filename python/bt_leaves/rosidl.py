"""The message classes that ROS generates, known by their shape so that nothing here needs ROS."""

import importlib
import re
from array import array
from typing import Any


def is_message(cls: type) -> bool:
    return hasattr(cls, "get_fields_and_field_types")


def type_name(cls: type) -> str:
    """Returns the type of a port. The parts of an action or a service are no message types to the executor."""
    package, _, rest = cls.__module__.partition(".")
    return f"{package}/msg/{cls.__name__}" if rest.partition(".")[0] == "msg" else "record"


def _split(kind: str) -> tuple[str, bool]:
    """Returns the element of a type such as `sequence<double, 3>` or `uint8[16]`, and whether there are several."""
    element = re.split(r"[<>\[,]", kind.removeprefix("sequence<"))[0]
    return element, kind.startswith("sequence<") or kind.endswith("]")


def fields(message: Any) -> dict[str, Any]:
    result = {}
    for name, kind in message.get_fields_and_field_types().items():
        value = getattr(message, name)
        element, several = _split(kind)
        if element == "octet":
            value = b"".join(value) if several else value[0]
        elif element == "uint8" and several:
            value = bytes(value)
        result[name] = value
    return result


def build(cls: Any, record: Any) -> Any:
    if not isinstance(record, dict):
        raise TypeError(f"expected the fields of a {cls.__name__}, got {type(record).__name__}")
    message = cls()
    for name, kind in cls.get_fields_and_field_types().items():
        if name not in record:
            continue
        value = record[name]
        element, several = _split(kind)
        if not several:
            value = _element(element, value)
        elif element == "uint8" and kind.startswith("sequence<"):
            value = array("B", value)  # The only form that rclpy takes without checking each byte of an image.
        else:
            value = [_element(element, item) for item in value]
        setattr(message, name, value)
    return message


def _element(kind: str, value: Any) -> Any:
    if "/" in kind:  # The user's class has imported this package already.
        package, *_, name = kind.split("/")
        return build(getattr(importlib.import_module(f"{package}.msg"), name), value)
    if kind in ("float", "double"):
        return float(value)
    return bytes([value]) if kind == "octet" and isinstance(value, int) else value
