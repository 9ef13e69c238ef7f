# The navigator, on its built-in trees. The scenarios named after a release are the cases of Nav2's own test of its
# default tree, with that release's counts. Humble's servers abort with no code, and Jazzy's with one.
version: 1
navigator: true
duration: 5s
servers:
  compute_path_to_pose: &plans {succeed_after: 0s, result: {path: {header.frame_id: map, poses: [0;0;0, 1;0;0, 2;0;0]}}}
  compute_path_through_poses: *plans
  follow_path: &ok {succeed_after: 0s}
  spin: *ok
  wait: *ok
  backup: *ok

scenarios:
  - name: Humble, all succeed
    steps: [&go {at: 0s, send_goal: {navigate_to_pose: {pose: 2;0;0}}}]
    expect:
      - {result: navigate_to_pose, outcome: SUCCEEDED}
      - {goal: compute_path_to_pose, count: 1}
      - {goal: follow_path, count: 1}
      - {goal: spin, count: 0}
      - {goal: wait, count: 0}
      - {goal: backup, count: 0}
      - {request: local_costmap/clear_entirely_local_costmap, count: 0}
      - {request: global_costmap/clear_entirely_global_costmap, count: 0}

  - name: Humble, all fail
    duration: 30s
    servers:
      compute_path_to_pose: &fails {abort_after: 0s}
      follow_path: *fails
      spin: *fails
      wait: *fails
      backup: *fails
      local_costmap/clear_entirely_local_costmap: absent
      global_costmap/clear_entirely_global_costmap: absent
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: ABORTED, fields: {error_code: 0}}
      - {goal: compute_path_to_pose, count: 1}
      - {goal: follow_path, count: 0}
      - {goal: spin, count: 1}
      - {goal: wait, count: 1}
      - {goal: backup, count: 1}
      - {succeeded: ClearEntireCostmap, count: 0}

  - name: Humble, the planner and the controller each recover by themselves
    servers:
      compute_path_to_pose: [*fails, *plans]
      follow_path: [*fails, *ok]
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: SUCCEEDED, fields: {error_code: 0}}
      - {goal: compute_path_to_pose, count: 2}
      - {goal: follow_path, count: 2}
      - {goal: spin, count: 0}
      - {goal: wait, count: 0}
      - {goal: backup, count: 0}
      - {request: local_costmap/clear_entirely_local_costmap, count: 1}
      - {request: global_costmap/clear_entirely_global_costmap, count: 1}

  - name: Humble, one general recovery
    servers:
      compute_path_to_pose: [*fails, *plans]
      follow_path: [*fails, *fails, *fails, *ok]
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: SUCCEEDED}
      - {goal: compute_path_to_pose, count: 3}
      - {goal: follow_path, count: 4}
      - {goal: spin, count: 0}
      - {goal: wait, count: 0}
      - {goal: backup, count: 0}
      - {request: local_costmap/clear_entirely_local_costmap, count: 3}
      - {request: global_costmap/clear_entirely_global_costmap, count: 2}

  - name: Humble, the recoveries run out
    servers:
      compute_path_to_pose: [*fails, *fails, *plans, *fails, *fails, *fails, *fails, *fails, *fails, *plans, *fails, *fails, *plans]
      follow_path: [*fails, *fails, *fails, *fails, *ok]
      spin: [*fails, *ok]
      wait: [*ok, *fails, *ok]
      backup: [*fails, *ok]
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: ABORTED, fields: {error_code: 0}}
      - {goal: compute_path_to_pose, count: 12}
      - {goal: follow_path, count: 4}
      - {goal: spin, count: 2}
      - {goal: wait, count: 2}
      - {goal: backup, count: 2}
      - {request: local_costmap/clear_entirely_local_costmap, count: 5}
      - {request: global_costmap/clear_entirely_global_costmap, count: 8}

  - name: Humble, a new goal interrupts a recovery
    servers:
      compute_path_to_pose: [*fails, *fails, *plans]
      follow_path: [*fails, *fails, *ok]
      spin: {succeed_after: 1s}
    steps:
      - *go
      - at: 500ms
        send_goal: {navigate_to_pose: {pose: 3;0;0}}
        expect:
          - {cancel: spin, within: 10ms}
          - {goal: compute_path_to_pose, fields: {goal: 3;0;0}, within: 100ms}
          - {result: navigate_to_pose, outcome: ABORTED, because: a new goal, fields: {error_code: 0}, count: 1}
    expect:
      - {result: navigate_to_pose, outcome: SUCCEEDED}
      - {goal: compute_path_to_pose, count: 4}
      - {goal: follow_path, count: 3}
      - {goal: spin, count: 1}
      - {goal: wait, count: 0}
      - {goal: backup, count: 0}
      - {request: local_costmap/clear_entirely_local_costmap, count: 2}
      - {request: global_costmap/clear_entirely_global_costmap, count: 2}

  - name: Jazzy, all succeed
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: SUCCEEDED}
      - {goal: compute_path_to_pose, count: 1}
      - {goal: follow_path, count: 1}
      - {goal: spin, count: 0}
      - {goal: wait, count: 0}
      - {goal: backup, count: 0}
      - {request: local_costmap/clear_entirely_local_costmap, count: 0}
      - {request: global_costmap/clear_entirely_global_costmap, count: 0}

  - name: Jazzy, all fail
    servers:
      compute_path_to_pose: &timeout {abort_after: 0s, result: {error_code: 207}}
      follow_path: &blocked {abort_after: 0s, result: {error_code: 106}}
      spin: *fails
      wait: *fails
      backup: *fails
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: ABORTED, fields: {error_code: 207}}
      - {goal: compute_path_to_pose, count: 14}
      - {goal: follow_path, count: 0}
      - {goal: spin, count: 5}
      - {goal: wait, count: 5}
      - {goal: backup, count: 5}
      - {request: local_costmap/clear_entirely_local_costmap, count: 6}
      - {request: global_costmap/clear_entirely_global_costmap, count: 13}

  - name: Jazzy, the planner and the controller each recover by themselves
    servers:
      compute_path_to_pose: [*timeout, *plans]
      follow_path: [*blocked, *ok]
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: SUCCEEDED, fields: {error_code: 0}}
      - {goal: compute_path_to_pose, count: 2}
      - {goal: follow_path, count: 2}
      - {goal: spin, count: 0}
      - {goal: wait, count: 0}
      - {goal: backup, count: 0}
      - {request: local_costmap/clear_entirely_local_costmap, count: 1}
      - {request: global_costmap/clear_entirely_global_costmap, count: 1}

  - name: Jazzy, one general recovery
    servers:
      compute_path_to_pose: [*timeout, *plans]
      follow_path: [*blocked, *blocked, *blocked, *ok]
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: SUCCEEDED}
      - {goal: compute_path_to_pose, count: 3}
      - {goal: follow_path, count: 4}
      - {goal: spin, count: 0}
      - {goal: wait, count: 0}
      - {goal: backup, count: 0}
      - {request: local_costmap/clear_entirely_local_costmap, count: 3}
      - {request: global_costmap/clear_entirely_global_costmap, count: 2}

  - name: Jazzy, the recoveries run out
    servers:
      follow_path: [*blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *blocked, *ok]
      spin: [*fails, *ok]
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: ABORTED, fields: {error_code: 106}}
      - {goal: compute_path_to_pose, count: 7}
      - {goal: follow_path, count: 14}
      - {goal: spin, count: 2}
      - {goal: wait, count: 2}
      - {goal: backup, count: 1}
      - {request: local_costmap/clear_entirely_local_costmap, count: 9}
      - {request: global_costmap/clear_entirely_global_costmap, count: 2}

  - name: Jazzy, a new goal interrupts a recovery
    servers:
      follow_path: [*blocked, *blocked, *blocked, *blocked, *ok]
      spin: {succeed_after: 1s}
    steps:
      - *go
      - at: 500ms
        send_goal: {navigate_to_pose: {pose: 3;0;0}}
        expect:
          - {cancel: spin, within: 10ms}
          - {goal: compute_path_to_pose, fields: {goal: 3;0;0}, within: 100ms}
          - {result: navigate_to_pose, outcome: ABORTED, because: a new goal, fields: {error_code: 0}, count: 1}
    expect:
      - {result: navigate_to_pose, outcome: SUCCEEDED}
      - {goal: compute_path_to_pose, count: 3}
      - {goal: follow_path, count: 5}
      - {goal: spin, count: 1}
      - {goal: wait, count: 0}
      - {goal: backup, count: 0}
      - {request: local_costmap/clear_entirely_local_costmap, count: 3}
      - {request: global_costmap/clear_entirely_global_costmap, count: 1}

  - name: a goal in a wall gets no recovery
    servers:
      compute_path_to_pose: {abort_after: 0s, result: {error_code: 206}}
    steps: [*go]
    expect:
      - {result: navigate_to_pose, outcome: ABORTED, fields: {error_code: 206}, because: ComputePathToPose failed}
      - {goal: any, count: 1}
      - {request: any, count: 0}

  - name: a pose from RViz takes over without braking, and a cancel stops the robot
    publish:
      tf_static: [{header.frame_id: map, child_frame_id: base_link, transform.translation.x: 1}]
    servers:
      follow_path: {}
    steps:
      - at: 0s
        send_goal: {navigate_to_pose: {pose: 2;0;0}}
        expect: {feedback: navigate_to_pose, fields: {current_pose: 1;0;0, distance_remaining: 1}}
      - at: 1500ms
        servers:
          compute_path_to_pose: {succeed_after: 0s, result: {path: {header.frame_id: map, poses: [1;0;0, 4;0;0]}}}
        publish: {goal_pose: 4;0;0}
        expect:
          - {goal: follow_path, fields: {"path.poses[1]": 4;0;0}, within: 20ms}
          - {feedback: navigate_to_pose, fields: {distance_remaining: 3}}
          - {cancel: any, count: 0}
      - at: 4s
        cancel_goal: navigate_to_pose
        expect:
          - {result: navigate_to_pose, outcome: CANCELED, within: 20ms}
          - {no_goal: any, grace: 5ms}

  - name: the robot stops when the navigator is killed
    servers:
      follow_path: {}
    steps:
      - *go
      - {at: 1500ms, kill: true, expect: [cancel: follow_path, no_goal: any]}
      - {at: 3s, restart: true, expect: {no_goal: any}}
      - {at: 4s, send_goal: {navigate_to_pose: {pose: 2;0;0}}, expect: {goal: follow_path}}

  - name: through poses, those that the robot has passed are left out after a recovery
    publish:
      tf_static: [{header.frame_id: map, child_frame_id: base_link, transform.translation.x: 1}]
    servers:
      compute_path_through_poses: [*timeout, *timeout, *plans]
      follow_path: {succeed_after: 1s}
    steps:
      - {at: 0s, send_goal: {navigate_through_poses: {poses: [1;0;0, 2;0;0, 2;2;0]}}}
    expect:
      - {goal: compute_path_through_poses, fields: {goals: [2;0;0, 2;2;0]}, count: 3}
      - {feedback: navigate_through_poses, fields: {number_of_poses_remaining: 2, number_of_recoveries: 3}}
      - {result: navigate_through_poses, outcome: SUCCEEDED}
