cmake_minimum_required(VERSION 3.18)
project(bt_executor)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(action_msgs REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rcl_action REQUIRED)
find_package(rosidl_default_generators REQUIRED)

# From 1.21 on, Go fetches the release that go.mod asks for.
execute_process(COMMAND go env GOVERSION OUTPUT_VARIABLE go_version)
string(REGEX MATCH "[0-9.]+" go_version "${go_version}")
if(go_version VERSION_LESS 1.21)
  message(FATAL_ERROR "bt_executor needs Go 1.21 or later on the PATH: see https://go.dev/doc/install")
endif()

set(binary "${CMAKE_CURRENT_BINARY_DIR}/bin/bt_executor")
add_custom_target(go_build ALL
  COMMAND bash rclgo/build "${binary}" cmd/bt_executor
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)

set(interface_dir "${CMAKE_CURRENT_SOURCE_DIR}/msgs/bt_executor")
file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${interface_dir}" "${interface_dir}/*/*")
list(TRANSFORM interfaces PREPEND "${interface_dir}:")
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES action_msgs builtin_interfaces)

install(PROGRAMS "${binary}" DESTINATION lib/${PROJECT_NAME}) # for ros2 run and launch
install(PROGRAMS "${binary}" DESTINATION bin)                 # for validate, status and the other commands
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN "*.go" EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples/python DESTINATION share/${PROJECT_NAME}/examples PATTERN __pycache__ EXCLUDE)
ament_python_install_package(bt_leaves PACKAGE_DIR python/bt_leaves) # for editors and unit tests; the binary has its own copy

ament_export_dependencies(rosidl_default_runtime)
ament_package()
