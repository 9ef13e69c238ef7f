cmake_minimum_required(VERSION 3.18)
project(my_robot)

find_package(ament_cmake REQUIRED)

# go.mod says where bt_executor's source is.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS go.mod)
execute_process(COMMAND ${CMAKE_COMMAND} -E env GOWORK=off go list -m -f {{.Dir}} bt_executor
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  OUTPUT_VARIABLE bt_executor_source OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${bt_executor_source}/rclgo/build")
  message(FATAL_ERROR "Point go.mod at bt_executor's source, as in: go mod edit -replace bt_executor=../bt_executor")
endif()

set(binary "${CMAKE_CURRENT_BINARY_DIR}/bin/${PROJECT_NAME}")
add_custom_target(go_build ALL
  COMMAND bash "${bt_executor_source}/rclgo/build" "${binary}" "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)

install(PROGRAMS "${binary}" DESTINATION lib/${PROJECT_NAME}) # for ros2 run and launch
install(FILES charge.xml DESTINATION share/${PROJECT_NAME})

ament_package()
