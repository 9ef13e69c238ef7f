<?xml version="1.0"?>
<package format="3">
  <name>my_robot</name>
  <version>0.1.0</version>
  <description>bt_executor with leaves of our own.</description>
  <maintainer email="you@example.invalid">You</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <!-- Add the packages of any further messages that your leaves use. -->
  <depend>bt_executor</depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
