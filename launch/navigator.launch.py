"""Nav2's bringup, with bt_executor in bt_navigator's place. Nav2's own arguments pass through."""

import os

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription, LaunchDescriptionEntity
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.conditions import IfCondition
from launch.launch_description_sources import AnyLaunchDescriptionSource, load_python_launch_file_as_module
from launch.substitutions import LaunchConfiguration
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import LoadComposableNodes, Node, PushRosNamespace
from launch_ros.descriptions import ComposableNode
from launch_ros.substitutions import ExecutableInPackage

STOCK = "nav2_bt_navigator"

# Arguments that set a parameter. Left out, they leave it to the bt_navigator section of params_file.
OVERRIDES = {
    "nodes": "Python or YAML files of further leaves: one, or several as 'a.py,b.yaml' or '[a.py, b.yaml]'.",
    "monitor_port": "The port of the page that shows the tree.",
}

rule = load_python_launch_file_as_module(os.path.join(os.path.dirname(__file__), "bt_executor.launch.py")).rule


def is_stock(context: LaunchContext, package: object) -> bool:
    return bool(perform_substitutions(context, normalize_to_list_of_substitutions(package or "")) == STOCK)


def enabled(context: LaunchContext, argument: str) -> bool:
    return bool(IfCondition(LaunchConfiguration(argument, default="false")).evaluate(context))


def as_process(context: LaunchContext, component: ComposableNode) -> Node:
    """Describe a component as a process of its own, since no container can load us."""
    return Node(
        package=STOCK,
        executable="bt_navigator",
        name=component.node_name,
        namespace=component.node_namespace,
        parameters=list(component.parameters or []),
        remappings=component.remappings,
        ros_arguments=["--log-level", LaunchConfiguration("log_level", default="info")],
        respawn=enabled(context, "use_respawn"),
        respawn_delay=2.0,
        output="screen",
    )


class Replacement:
    """Changes the program of each bt_navigator that a launch file starts, and nothing else about it."""

    def __init__(self, given: dict[str, str]) -> None:
        self.program = [ExecutableInPackage(given["executable"] or given["package"], given["package"]), "navigator"]
        self.overrides = [word for name in OVERRIDES if given[name] for word in ("-p", rule(name, given[name]))]
        self.made = False

    def within(self, entity: LaunchDescriptionEntity) -> OpaqueFunction:
        """Look at an entity only when its turn has come, since its condition depends on those before it."""
        return OpaqueFunction(function=self.visit, args=[entity])

    def visit(self, context: LaunchContext, entity: LaunchDescriptionEntity) -> list[LaunchDescriptionEntity]:
        if isinstance(entity, (LaunchDescription, IncludeLaunchDescription, GroupAction, OpaqueFunction)):
            return [self.within(child) for child in entity.visit(context) or []]
        if not isinstance(entity, (Node, LoadComposableNodes)):
            return [entity]
        if entity.condition is not None and not entity.condition.evaluate(context):
            return []
        if isinstance(entity, Node):
            return [self.take_over(context, entity) if is_stock(context, entity.node_package) else entity]
        components = entity._LoadComposableNodes__composable_node_descriptions  # launch_ros has no getter
        navigators = [component for component in components if is_stock(context, component.package)]
        components[:] = [component for component in components if component not in navigators]
        ours = [self.take_over(context, as_process(context, component)) for component in navigators]
        return [*ours, entity] if components else ours

    def take_over(self, context: LaunchContext, node: Node) -> Node:
        node._perform_substitutions(context)  # adds the parameter files, which the overrides must follow
        node.cmd[:1] = map(normalize_to_list_of_substitutions, self.program)
        node.cmd.extend(map(normalize_to_list_of_substitutions, self.overrides))
        self.made = True
        return node

    def check(self, _: LaunchContext, file: str) -> None:
        if not self.made:
            raise RuntimeError(f"{file} starts no node of {STOCK} that bt_executor could replace")


def nav2(context: LaunchContext) -> list[LaunchDescriptionEntity]:
    given = context.launch_configurations
    actions = []
    file = os.path.expanduser(given["nav2_launch_file"])
    if not file and (given.get("map") or enabled(context, "slam") or "use_localization" in given):
        file = "bringup_launch.py"
    elif not file:
        file = "navigation_launch.py"
        if given.get("namespace") and not given.get("ros_namespace"):  # that file leaves this to its includer
            actions.append(PushRosNamespace(given["namespace"]))
    if not os.path.isfile(file):
        file = os.path.join(get_package_share_directory("nav2_bringup"), "launch", file)
    # An include takes a required argument for missing unless it is passed by name.
    arguments = [(name, value) for name, value in given.items() if isinstance(value, str)]
    replacement = Replacement(given)
    actions.append(replacement.within(IncludeLaunchDescription(AnyLaunchDescriptionSource(file), launch_arguments=arguments)))
    return [GroupAction(actions), OpaqueFunction(function=replacement.check, args=[file])]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "nav2_launch_file",
                default_value="",
                description="One of nav2_bringup's, or a path. It gets every argument, such as params_file. "
                "By default bringup_launch.py, given map, slam or use_localization; otherwise navigation_launch.py.",
            ),
            *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in OVERRIDES.items()),
            DeclareLaunchArgument("package", default_value="bt_executor", description="That of a binary of your own."),
            DeclareLaunchArgument("executable", default_value="", description="Its name, if not the package's."),
            OpaqueFunction(function=nav2),
        ]
    )
