"""The executor alone, beside a Nav2 that is started elsewhere."""

import json
import os

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

# Arguments that set a parameter, as any blackboard.KEY also does. Left out, they leave it to params_file.
OVERRIDES = {
    "tree": "The tree file or folder, in place of the shipped mission.",
    "nodes": "Python or YAML files of further leaves: one, or several as 'a.py,b.yaml' or '[a.py, b.yaml]'.",
    "goal": "Where to go, as 'x;y;yaw'.",
    "base": "Where to recharge, as 'x;y;yaw'.",
    "until": "done to exit when the tree completes, rather than run it again.",
    "use_sim_time": "true to follow /clock.",
    "autostart": "false to wait for a lifecycle manager.",
}


def files(value: str) -> list[str]:
    """Split a list. Its brackets, and quotes around a name, may be left out."""
    value = value.strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    names = (name.strip().strip("'\"") for name in value.split(","))
    return [os.path.expanduser(name) for name in names if name]


def rule(argument: str, value: str) -> str:
    """Turn an argument into the value of a -p."""
    name = f"blackboard.{argument}" if argument in ("goal", "base") else argument
    if argument in ("tree", "goal", "base"):  # quoted, so that YAML leaves the text alone
        value = json.dumps(os.path.expanduser(value), ensure_ascii=False)
    elif argument == "nodes":
        value = json.dumps(files(value), ensure_ascii=False)
    # ROS ranks sections by their first appearance, so only one that the file lacks is sure to win.
    return f"/**/*:{name}:={value}"


def executor(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    # Not Node's parameters=, which runs on without a file that is missing.
    arguments = ["--params-file", os.path.expanduser(given["params_file"]), "--log-level", given["log_level"]]
    if given["enclave"]:
        arguments += ["--enclave", given["enclave"]]
    for argument in [*OVERRIDES, *(name for name in given if name.startswith("blackboard."))]:
        if given[argument]:
            arguments += ["-p", rule(argument, given[argument])]
    return [
        Node(
            package=given["package"],
            executable=given["executable"] or given["package"],
            namespace=given["namespace"] or None,
            ros_arguments=arguments,
            output="screen",
        )
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "params_file",
                default_value=os.path.join(get_package_share_directory("bt_executor"), "config", "params.yaml"),
                description="The executor's parameter file.",
            ),
            *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in OVERRIDES.items()),
            DeclareLaunchArgument("package", default_value="bt_executor", description="That of a binary of your own."),
            DeclareLaunchArgument("executable", default_value="", description="Its name, if not the package's."),
            DeclareLaunchArgument("namespace", default_value="", description="The robot's namespace."),
            DeclareLaunchArgument("enclave", default_value="", description="The SROS2 enclave."),
            DeclareLaunchArgument("log_level", default_value="info", description="debug, info, warn, error or fatal."),
            OpaqueFunction(function=executor),
        ]
    )
