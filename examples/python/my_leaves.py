"""The leaves of charge.xml."""

import math
from dataclasses import replace
from typing import NamedTuple

from bt_leaves import Action, Failure, Pose, Service, condition, leaf

NAVIGATOR = Action("navigate_to_pose", "nav2_msgs/action/NavigateToPose")
OWN_PARAMETERS = Service("~/set_parameters_atomically", "rcl_interfaces/srv/SetParametersAtomically")
TYPE_STRING = 4


class Choice(NamedTuple):
    """Each field is an output port."""

    pose: Pose
    distance: float


@leaf
def Nearest(to: Pose, among: list[Pose]) -> Choice:
    """Picks the nearest of some poses."""
    if not among:
        raise Failure("there is nothing to pick from")
    pose = min(among, key=to.distance_to)
    return Choice(pose, to.distance_to(pose))


@condition
def CanReach(distance: float, charge: float, range_: float = 100) -> bool:
    """Succeeds if the charge lasts for a distance. The range is that of a full battery."""
    return distance <= charge * range_


@leaf
def SetBase(pose: Pose, call: Service = OWN_PARAMETERS) -> None:
    """Sets the parameter blackboard.base."""
    value = {"type": TYPE_STRING, "string_value": f"{pose.x:g};{pose.y:g};{pose.yaw:g}"}
    result = call(parameters=[{"name": "blackboard.base", "value": value}]).result
    if not result.successful:
        raise Failure(result.reason)


@leaf
async def Approach(target: Pose, gap: float = 0.5, navigate: Action = NAVIGATOR) -> None:
    """Drives to just before a pose, and faces it."""
    goal = replace(target, x=target.x - gap * math.cos(target.yaw), y=target.y - gap * math.sin(target.yaw))
    print("beacon on")
    try:
        await navigate(pose=goal)
    finally:  # also after a halt, which cancels the goal
        print("beacon off")
