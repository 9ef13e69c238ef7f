# Nav2 for an empty floor, light enough for a small machine. The navigator keeps its own tree and rates.
# The obstacle layers have no sensor: a costmap without one never recovers from being cleared.

bt_navigator:
  ros__parameters:
    default_server_timeout: SERVER_TIMEOUT
    wait_for_service_timeout: 10000 # at the stock second, a lost discovery packet fails its activation

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.5
      transform_tolerance: 1.0

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.1
      transform_tolerance: 1.0
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer

global_costmap:
  global_costmap:
    ros__parameters:
      origin_x: -10.0
      origin_y: -3.0
      width: 20
      height: 6
      resolution: 0.1
      update_frequency: 1.0
      transform_tolerance: 1.0
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
