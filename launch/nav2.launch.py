"""The executor and Nav2's bringup. Its other arguments, such as slam and use_composition, pass through."""

import os

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    UnsetLaunchConfiguration,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource


def shared(package: str, *path: str) -> str:
    return os.path.join(get_package_share_directory(package), *path)


def nav2(context: LaunchContext) -> list[GroupAction]:
    given = context.launch_configurations
    # Nav2 has arguments of the same names as ours, and would inherit our empty ones.
    arguments = {
        "map": os.path.expanduser(given["map"]),
        "params_file": os.path.expanduser(given["nav2_params_file"]),
        "namespace": given["namespace"].strip("/"),
        "use_namespace": str(bool(given["namespace"].strip("/"))),
        "use_sim_time": given["use_sim_time"] or "false",
        "autostart": given["autostart"] or "true",
    }
    bringup = PythonLaunchDescriptionSource(shared("nav2_bringup", "launch", "bringup_launch.py"))
    ours = [UnsetLaunchConfiguration(name) for name in ("nodes", "until", "package", "executable")]
    return [GroupAction([*ours, IncludeLaunchDescription(bringup, launch_arguments=arguments.items())])]


def generate_launch_description() -> LaunchDescription:
    executor = PythonLaunchDescriptionSource(shared("bt_executor", "launch", "bt_executor.launch.py"))
    return LaunchDescription(
        [
            DeclareLaunchArgument("map", description="The map's YAML file."),
            DeclareLaunchArgument(
                "nav2_params_file",
                default_value=shared("nav2_bringup", "params", "nav2_params.yaml"),
                description="Nav2's parameter file.",
            ),
            IncludeLaunchDescription(executor),
            OpaqueFunction(function=nav2),
        ]
    )
