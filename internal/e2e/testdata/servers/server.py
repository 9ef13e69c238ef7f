#!/usr/bin/env python3
"""An rclpy action server whose goals run until cancelled. ros_servers_test.go says what it prints."""

import os
import sys
import threading
import time

import rclpy
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from rclpy.signals import SignalHandlerOptions

STOPPING_SECONDS = 0.3

busy = threading.Event()


def say(word: str) -> None:
    os.write(1, f"{word}\n".encode())


def consider(_goal: NavigateToPose.Goal) -> GoalResponse:
    if busy.is_set():
        say("overlap")
    busy.set()
    say("asked")
    sys.stdin.readline()
    return GoalResponse.ACCEPT


def execute(handle: ServerGoalHandle) -> NavigateToPose.Result:
    say("started")
    while not handle.is_cancel_requested:
        time.sleep(0.01)
    time.sleep(STOPPING_SECONDS)
    busy.clear()
    say("cancelled")
    handle.canceled()
    return NavigateToPose.Result()


def main() -> None:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("server")
    # With several threads, a cancel can overtake the goal that it is for.
    ActionServer(
        node,
        NavigateToPose,
        "navigate_to_pose",
        execute,
        goal_callback=consider,
        cancel_callback=lambda _: CancelResponse.ACCEPT,
        callback_group=ReentrantCallbackGroup(),
    )
    say("ready")
    rclpy.spin(node, MultiThreadedExecutor(num_threads=4))


if __name__ == "__main__":
    main()
