"""Leaves of a behavior tree, written as Python functions, for bt_executor.

from bt_leaves import Pose, leaf

@leaf
def Nearest(to: Pose, among: list[Pose]) -> Pose:
    return min(among, key=to.distance_to)
"""

from .marks import Failure, Halted, condition, halted, leaf
from .servers import Action, ServerFailure, Service
from .values import Message, Pose

__all__ = ["Action", "Failure", "Halted", "Message", "Pose", "ServerFailure", "Service", "condition", "halted", "leaf"]
