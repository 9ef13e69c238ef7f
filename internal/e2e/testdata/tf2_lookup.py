#!/usr/bin/env python3
"""Gives tf2's answers. Each line of input is a case, as ros_tf_test.go writes it; each line of output is its lookups."""

import json
import sys

from rclpy.serialization import deserialize_message
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_py import BufferCore, TransformException


def lookup(buffer: BufferCore, target: str, source: str, stamp: int) -> list[float] | None:
    try:
        transform = buffer.lookup_transform_core(target, source, Time(nanoseconds=stamp)).transform
    except TransformException:
        return None
    p, q = transform.translation, transform.rotation
    return [p.x, p.y, p.z, q.x, q.y, q.z, q.w]


def main() -> None:
    for line in sys.stdin:
        case, buffer = json.loads(line), BufferCore()
        for message in case["Messages"]:
            for transform in deserialize_message(bytes.fromhex(message["Hex"]), TFMessage).transforms:
                (buffer.set_transform_static if message["Static"] else buffer.set_transform)(transform, "test")
        print(json.dumps([lookup(buffer, ask["Target"], ask["Source"], ask["Stamp"]) for ask in case["Lookups"]]))


if __name__ == "__main__":
    main()
