# Nav2's client leaves, with the port names and defaults of Humble, Jazzy and Kilted.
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
      is_recovery: {ignored: true, doc: Ignored. Nav2's navigator counts recoveries with it.}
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
      wait_duration: {to: goal.time, default: 1, doc: How long to wait.}
      <<: *action_ports

  ComputePathToPose:
    extends: RosAction
    doc: Plans a path to a pose.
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
      planner_id: &planner_id {to: goal.planner_id, doc: The planner plugin to use.}
      path: &path {to: result.path, doc: The path.}

  ComputePathThroughPoses:
    extends: RosAction
    doc: Plans a path through a list of poses.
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

  FollowPath:
    extends: RosAction
    doc: >
      Follows a path with Nav2's controller. A changed path is sent with no cancel, so the robot does not brake,
      and a wholly empty one is no change. A changed plugin id cancels the goal first.
    set: {action: follow_path, type: nav2_msgs/action/FollowPath, nav2_server: true, resource: base, update_fields: [path]}
    ports:
      path: {to: goal.path, required: true, doc: The path.}
      controller_id: {to: goal.controller_id, doc: The controller plugin to use.}
      goal_checker_id: {to: goal.goal_checker_id, doc: The goal checker plugin to use.}
      progress_checker_id: {to: goal.progress_checker_id, if_defined: true, doc: The progress checker plugin to use. Humble ignores it.}
      <<: *action_ports

  ClearEntireCostmap:
    extends: RosService
    doc: Clears a costmap.
    set: {type: nav2_msgs/srv/ClearEntireCostmap}
    ports:
      service_name: {to: service, doc: "The service, such as local_costmap/clear_entirely_local_costmap."}
      server_timeout: *server_timeout
