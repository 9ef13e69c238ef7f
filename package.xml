<?xml version="1.0"?>
<package format="3">
  <name>bt_executor</name>
  <version>0.1.0</version>
  <description>Ticks behavior trees beside Nav2, and cancels the goals of every branch that it halts.</description>
  <maintainer email="maintainers@example.invalid">The bt_executor maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Go is needed too. rosdep's golang-go is too old on Ubuntu 22.04: see https://go.dev/doc/install -->
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>rcl</depend>
  <depend>rcl_action</depend>
  <depend>rcl_yaml_param_parser</depend>
  <depend>rcutils</depend>
  <depend>rmw</depend>
  <depend>rmw_implementation</depend>
  <depend>rosidl_runtime_c</depend>
  <depend>rosidl_typesupport_c</depend>
  <depend>rosidl_typesupport_interface</depend>
  <depend>rosidl_typesupport_introspection_c</depend>
  <depend>unique_identifier_msgs</depend>
  <depend condition="$ROS_DISTRO != humble">rosidl_dynamic_typesupport</depend>
  <depend condition="$ROS_DISTRO != humble">service_msgs</depend>
  <depend condition="$ROS_DISTRO != humble">type_description_interfaces</depend>

  <!-- Types are loaded at run time. -->
  <exec_depend>bond</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rmw_dds_common</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <!-- For leaves in Python. -->
  <exec_depend>python3</exec_depend>

  <!-- nav2.launch.py and navigator.launch.py also need nav2_bringup. It is not listed, because it brings Gazebo with it. -->
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
