# Nav2's client leaves, with the port names and defaults of Humble, Jazzy and Kilted.
# What they do besides their call, such as counting recoveries, is in internal/rosactions/nav2/habits.go.
# This file is built into the binary. A leaf of the same name in your own file replaces the one here.
version: 1
nodes:
  NavigateToPose:
    extends: RosAction
    doc: Drives to a pose with Nav2's navigator.
    set:
      action: navigate_to_pose
      type: nav2_msgs/action/NavigateToPose
      nav2_server: true
      resource: base
      inner_actions: [follow_path, spin, backup]
      sweep_on_abort: true
      peer_actions: [navigate_through_poses]
    ports:
      goal: {to: goal.pose, required: true, doc: Where to go.}
      behavior_tree: &behavior_tree {to: goal.behavior_tree, doc: The tree file that the navigator is to use.}
      <<: &action_ports
        server_name: action
        server_timeout: &server_timeout
          ignored: true
          doc: Ignored. Nav2 blocks its tick for this many milliseconds; here nothing blocks.
        error_code_id:
          to: result.error_code
          if_defined: true
          doc: The result's error code. Humble has none, so there it is never written.
        error_msg: {to: result.error_msg, if_defined: true, doc: "The result's error message. It is never written where the result has none."}

  NavigateThroughPoses:
    extends: RosAction
    doc: Drives through a list of poses without stopping, with Nav2's navigator. After a halt it leaves out those that it has passed.
    set:
      action: navigate_through_poses
      type: nav2_msgs/action/NavigateThroughPoses
      nav2_server: true
      resource: base
      inner_actions: [follow_path, spin, backup]
      sweep_on_abort: true
      peer_actions: [navigate_to_pose]
    ports:
      goals: &poses {to: goal.poses, required: true, doc: "The poses, with | between them."}
      behavior_tree: *behavior_tree
      <<: *action_ports

  FollowWaypoints:
    extends: RosAction
    doc: Drives to each of a list of poses, with Nav2's waypoint follower. It fails if it has missed one. After a halt it goes on from the pose that it was driving to.
    set:
      action: follow_waypoints
      type: nav2_msgs/action/FollowWaypoints
      nav2_server: true
      resource: base
      # The follower reports a cancel before the navigator has stopped.
      inner_actions: [navigate_to_pose]
    ports:
      poses: *poses
      current_waypoint: {to: feedback.current_waypoint, doc: The index of the pose that it is driving to.}
      missed_waypoints: {to: result.missed_waypoints, doc: "The waypoints that it did not reach. From Jazzy on, each is a message with an index."}
      <<: *action_ports

  Spin:
    extends: RosAction
    doc: Turns on the spot.
    set: {action: spin, type: nav2_msgs/action/Spin, nav2_server: true, resource: base}
    ports:
      spin_dist: {to: goal.target_yaw, default: 1.57, doc: "Radians to turn, anticlockwise."}
      time_allowance: &time_allowance {to: goal.time_allowance, default: 10, doc: How long Nav2 may take.}
      disable_collision_checks: &unchecked
        to: goal.disable_collision_checks
        if_defined: true
        doc: Whether Nav2 moves without looking at the costmap. Before Kilted it always looks.
      is_recovery: {to: var.is_recovery, type: bool, default: true, doc: Whether it counts as a recovery.}
      <<: *action_ports

  BackUp:
    extends: RosAction
    doc: Drives straight back.
    set: {action: backup, type: nav2_msgs/action/BackUp, nav2_server: true, resource: base}
    ports:
      backup_dist: {to: goal.target.x, default: 0.15, doc: Metres to back up.}
      backup_speed: {to: goal.speed, default: 0.025, doc: Metres a second.}
      time_allowance: *time_allowance
      disable_collision_checks: *unchecked
      <<: *action_ports

  DriveOnHeading:
    extends: RosAction
    doc: Drives straight ahead.
    set: {action: drive_on_heading, type: nav2_msgs/action/DriveOnHeading, nav2_server: true, resource: base}
    ports:
      dist_to_travel: {to: goal.target.x, default: 0.15, doc: Metres to drive.}
      speed: {to: goal.speed, default: 0.025, doc: Metres a second.}
      time_allowance: *time_allowance
      disable_collision_checks: *unchecked
      <<: *action_ports

  Wait:
    extends: RosAction
    doc: Waits, on Nav2's behavior server. Sleep does the same without a server.
    set: {action: wait, type: nav2_msgs/action/Wait, nav2_server: true}
    ports:
      wait_duration: {to: goal.time, default: 1, absolute: true, doc: How long to wait. A negative time is made positive.}
      <<: *action_ports

  AssistedTeleop:
    extends: RosAction
    doc: Lets an operator drive, while Nav2 keeps the robot from collisions. Unless it is a recovery, it also succeeds if Nav2 aborts it, as when its time is up.
    set: {action: assisted_teleop, type: nav2_msgs/action/AssistedTeleop, nav2_server: true, resource: base}
    ports:
      time_allowance: {<<: *time_allowance, doc: How long the operator may drive. 0 is no limit.}
      is_recovery: {to: var.is_recovery, type: bool, default: false, doc: "Whether it counts as a recovery, and fails if it is aborted."}
      <<: *action_ports

  DockRobot:
    extends: RosAction
    doc: Drives onto a dock, with Nav2's docking server.
    set: {action: dock_robot, type: nav2_msgs/action/DockRobot, nav2_server: true, resource: base, inner_actions: [navigate_to_pose]}
    ports:
      use_dock_id: {to: goal.use_dock_id, default: true, doc: "Whether the dock is given by dock_id, rather than by dock_pose and dock_type."}
      dock_id: {to: goal.dock_id, doc: The dock's name in the server's database.}
      dock_pose: {to: goal.dock_pose, doc: Where the dock is.}
      dock_type: &dock_type {to: goal.dock_type, optional: true, doc: The dock plugin to use.}
      max_staging_time: {to: goal.max_staging_time, default: 1000, doc: Seconds that the drive to the staging pose may take.}
      navigate_to_staging_pose: {to: goal.navigate_to_staging_pose, default: true, doc: Whether the server first has the navigator drive to the staging pose.}
      success: &success {to: result.success, doc: The result's success flag.}
      num_retries: {to: result.num_retries, doc: How often the server tried again.}
      <<: *action_ports

  UndockRobot:
    extends: RosAction
    doc: Drives off a dock, with Nav2's docking server.
    set: {action: undock_robot, type: nav2_msgs/action/UndockRobot, nav2_server: true, resource: base}
    ports:
      dock_type: *dock_type
      max_undocking_time: {to: goal.max_undocking_time, default: 30, doc: Seconds that it may take.}
      success: *success
      <<: *action_ports

  ComputePathToPose:
    extends: RosAction
    doc: Plans a path to a pose. A failure or a halt empties the path.
    set:
      action: compute_path_to_pose
      type: nav2_msgs/action/ComputePathToPose
      nav2_server: true
      # A goal that moves all the time would otherwise never get its plan.
      replace_on_change: false
    ports:
      goal: {to: goal.goal, required: true, doc: Where the path is to end.}
      <<: *action_ports
      start: &start
        to: goal.start
        also_set: {goal.use_start: true}
        doc: Where the path is to start. Left out, at the robot.
      use_start: {to: goal.use_start, doc: "Whether start counts. Left out, it does if it is given."}
      planner_id: &planner_id {to: goal.planner_id, optional: true, doc: The planner plugin to use.}
      path: &path {to: result.path, doc: The path.}

  ComputePathThroughPoses:
    extends: RosAction
    doc: Plans a path through a list of poses. A failure or a halt empties the path.
    set:
      action: compute_path_through_poses
      type: nav2_msgs/action/ComputePathThroughPoses
      nav2_server: true
      replace_on_change: false
    ports:
      goals: {<<: *poses, to: goal.goals}
      start: *start
      planner_id: *planner_id
      path: *path
      <<: *action_ports

  ComputeRoute:
    extends: RosAction
    doc: Plans a route on the graph of Nav2's route server. A failure or a halt empties the route and the path.
    set: {action: compute_route, type: nav2_msgs/action/ComputeRoute, nav2_server: true, replace_on_change: false}
    ports:
      <<:
        - &route_ports
          start_id: {to: goal.start_id, doc: The node where the route is to start.}
          goal_id: {to: goal.goal_id, doc: The node where the route is to end.}
          use_poses: {to: goal.use_poses, default: false, doc: "Whether start and goal count, rather than start_id and goal_id."}
          use_start: {to: goal.use_start, default: false, doc: "Whether start counts, rather than the robot's pose."}
          start: {to: goal.start, doc: The pose where the route is to start.}
          goal: {to: goal.goal, doc: The pose where the route is to end.}
        - *action_ports
      route: {to: result.route, doc: The route's nodes and edges.}
      path: {to: result.path, doc: The path along the route.}
      planning_time: {to: result.planning_time, doc: How long the planning took.}

  ComputeAndTrackRoute:
    extends: RosAction
    doc: >
      Plans a route, and has Nav2's route server watch the robot's progress until its end. Something else must drive.
      A changed goal is sent with no cancel. However it ends, the route and the path are emptied and the ids are 0.
    set:
      action: compute_and_track_route
      type: nav2_msgs/action/ComputeAndTrackRoute
      nav2_server: true
      update_fields: [start_id, goal_id, use_poses, use_start, start, goal]
    ports:
      <<: [*route_ports, *action_ports]
      route: {to: feedback.route, doc: The route's nodes and edges.}
      path: {to: feedback.path, doc: The path along the route.}
      last_node_id: {to: feedback.last_node_id, doc: The node that the robot has passed.}
      next_node_id: {to: feedback.next_node_id, doc: The node that it is driving to.}
      current_edge_id: {to: feedback.current_edge_id, doc: The edge that it is on.}
      rerouted: {to: feedback.rerouted, doc: Whether the route has just been planned anew.}
      execution_duration: {to: result.execution_duration, doc: How long the route took.}

  SmoothPath:
    extends: RosAction
    doc: Smooths a path with Nav2's smoother.
    set: {action: smooth_path, type: nav2_msgs/action/SmoothPath, nav2_server: true, replace_on_change: false}
    ports:
      unsmoothed_path: {to: goal.path, required: true, doc: The path.}
      smoother_id: {to: goal.smoother_id, optional: true, doc: The smoother plugin to use.}
      max_smoothing_duration: {to: goal.max_smoothing_duration, default: 3, doc: How long Nav2 may take.}
      check_for_collisions: {to: goal.check_for_collisions, default: false, doc: Whether to fail if the smoothed path collides.}
      smoothed_path: {to: result.path, doc: The smoothed path. It is written only on success.}
      smoothing_duration: {to: result.smoothing_duration, doc: How long the smoothing took.}
      was_completed: {to: result.was_completed, doc: Whether the smoother finished in time.}
      <<: *action_ports

  FollowPath:
    extends: RosAction
    doc: >
      Follows a path with Nav2's controller. A changed path is sent with no cancel, so the robot does not brake,
      and a wholly empty one is no change. A changed plugin id cancels the goal first.
    set: {action: follow_path, type: nav2_msgs/action/FollowPath, nav2_server: true, resource: base, update_fields: [path]}
    ports:
      path: {to: goal.path, required: true, doc: The path.}
      controller_id: {to: goal.controller_id, optional: true, doc: The controller plugin to use.}
      goal_checker_id: {to: goal.goal_checker_id, optional: true, doc: The goal checker plugin to use.}
      progress_checker_id: {to: goal.progress_checker_id, if_defined: true, optional: true, doc: The progress checker plugin to use. Humble ignores it.}
      <<: *action_ports

  ClearEntireCostmap:
    extends: RosService
    doc: Clears a costmap.
    set: {type: nav2_msgs/srv/ClearEntireCostmap}
    ports:
      service_name: {to: service, doc: "The service, such as local_costmap/clear_entirely_local_costmap."}
      server_timeout: *server_timeout

  ClearCostmapExceptRegion:
    extends: RosService
    doc: Clears a costmap, except for a square around the robot.
    set: {type: nav2_msgs/srv/ClearCostmapExceptRegion}
    ports:
      service_name: {to: service, doc: "The service, such as local_costmap/clear_except_local_costmap."}
      reset_distance: &reset_distance {to: request.reset_distance, default: 1, doc: "The square's side, in metres."}
      server_timeout: *server_timeout

  ClearCostmapAroundRobot:
    extends: RosService
    doc: Clears a square of a costmap around the robot.
    set: {type: nav2_msgs/srv/ClearCostmapAroundRobot}
    ports:
      service_name: {to: service, doc: "The service, such as local_costmap/clear_around_local_costmap."}
      reset_distance: *reset_distance
      server_timeout: *server_timeout

  ClearCostmapAroundPose:
    extends: RosService
    doc: Clears a square of a costmap around a pose. Jazzy has the service.
    set: {type: nav2_msgs/srv/ClearCostmapAroundPose}
    ports:
      service_name: {to: service, doc: "The service, such as local_costmap/clear_around_pose_local_costmap."}
      pose: {to: request.pose, required: true, doc: The square's centre.}
      reset_distance: *reset_distance
      server_timeout: *server_timeout

  ReinitializeGlobalLocalization:
    extends: RosService
    doc: Has AMCL spread its particles over the whole map.
    set: {type: std_srvs/srv/Empty}
    ports:
      service_name: {to: service, default: reinitialize_global_localization, doc: The service.}
      server_timeout: *server_timeout
