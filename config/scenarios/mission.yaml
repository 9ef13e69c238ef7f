# The shipped mission, in a kind world and in unkind ones.
version: 1
blackboard: {goal: 5;0;0, base: -1;0;0}
publish: {emergency_stop: false, scan: 5, battery_state: 0.9}
repeat: {scan: 100ms, battery_state: 1s}
duration: 20s

scenarios:
  - name: it drives to the goal once, and then to the next
    servers:
      navigate_to_pose: {succeed_after: 5s}
    steps:
      - at: 0s
        expect:
          - {goal: navigate_to_pose, fields: {pose: 5;0;0}, count: 1}
          - status: {root: SUCCESS}
      - at: 10s
        publish: {~/goal: 2;3;1.57}
        expect:
          - {goal: navigate_to_pose, fields: {pose: 2;3;1.57}, count: 1}
    expect:
      - {cancel: any, count: 0}
      - status: {root: SUCCESS}

  - name: a new goal replaces the running one
    steps:
      - at: 5s
        blackboard: {goal: 2;3;0}
        expect:
          - in_order:
              - {cancel: navigate_to_pose, fields: {pose: 5;0;0}}
              - {goal: navigate_to_pose, fields: {pose: 2;3;0}}

  - name: an emergency stops the robot until it is cleared
    steps:
      - at: 5s
        publish: {emergency_stop: true}
        expect:
          - {cancel: navigate_to_pose, within: 50ms}
          - {message: cmd_vel, fields: {linear.x: 0}, within: 50ms}
          - no_goal: any
      - at: 15s
        publish: {emergency_stop: false}
        expect:
          - {goal: navigate_to_pose, within: 50ms}

  - name: an emergency stop whose heartbeat ends stops the robot
    repeat: {emergency_stop: 100ms}
    steps:
      - at: 5s
        repeat: {emergency_stop: never}
        expect:
          - {halted: NavigateToGoal, because: has died or fallen silent, within: 1050ms}
          - {no_goal: any, grace: 1100ms}

  - name: an obstacle at the limit does not make the robot stutter
    steps:
      - {at: 1s, publish: {scan: 0.49}}
      - {at: 2s, publish: {scan: 0.52}, expect: {no_goal: any}}
      - {at: 3s, publish: {scan: 0.6}, expect: {goal: navigate_to_pose, count: 1}}

  - name: a lidar that falls silent stops the robot
    steps:
      - at: 5s
        repeat: {scan: never}
        expect:
          - {halted: NavigateToGoal, because: /scan is stale}
          - {cancel: navigate_to_pose, within: 1050ms}
          - {no_goal: any, grace: 1100ms}

  - name: after 30 s behind an obstacle it backs away, and tries again
    duration: 1m
    servers: {backup: {succeed_after: 3s}}
    steps:
      - at: 5s
        publish: {scan: 0.4}
        expect:
          - {goal: any, count: 0, within: 29900ms}
          - {goal: backup, count: 1}
      - at: 37s
        publish: {scan: 0.7}
        expect:
          - {goal: navigate_to_pose, count: 1}
          - {cancel: any, count: 0}

  - name: with a patience of 0 it waits for ever
    duration: 2m
    blackboard: {patience: 0}
    publish: {scan: 0.4}
    expect:
      - {goal: any, count: 0}

  - name: it stops backing away for someone behind it
    blackboard: {patience: 5}
    publish: {scan: 0.4}
    steps:
      - at: 6s
        publish: {scan: {nearest: 0.3, bearing: 3.14}}
        expect:
          - {cancel: backup, within: 50ms}
          - {goal: backup, count: 0}

  - name: it does not back away blind
    blackboard: {patience: 5}
    publish: {scan: 0.4}
    steps:
      - {at: 2s, repeat: {scan: never}}
    expect:
      - {goal: any, count: 0}

  - name: a lidar that looks left is turned by TF
    publish:
      tf_static: [{header.frame_id: base_link, child_frame_id: laser, transform.rotation: {z: 0.7071, w: 0.7071}}]
      scan: {nearest: 0.3, bearing: -1.57, header.frame_id: laser}
    steps:
      - at: 0s
        expect: {goal: any, count: 0}
      - at: 5s
        publish: {scan: {nearest: 0.3, bearing: 0, header.frame_id: laser}}
        expect: {goal: navigate_to_pose, within: 50ms}

  - name: in reverse it watches behind
    publish: {odom: {twist.twist.linear.x: -0.1}}
    repeat: {odom: 50ms}
    steps:
      - {at: 1s, publish: {scan: 0.3}, expect: {cancel: any, count: 0}}
      - {at: 2s, publish: {scan: {nearest: 0.3, bearing: 3.14}}, expect: {cancel: navigate_to_pose, within: 50ms}}

  - name: the way home waits until the old goal has stopped
    servers:
      navigate_to_pose: {stop_after: 2s}
    steps:
      - at: 5s
        publish: {battery_state: 0.15}
        expect:
          - {cancel: navigate_to_pose, within: 50ms}
          - {goal: navigate_to_pose, count: 0, within: 2s}
          - {goal: navigate_to_pose, fields: {pose: -1;0;0}, within: 2100ms}
    expect:
      - one_at_a_time: [navigate_to_pose]

  - name: a robot that cannot get home does not drive on
    servers:
      navigate_to_pose: {abort_after: 1s}
    publish: {battery_state: 0.15}
    expect:
      - failed: ReturnToBase
      - {goal: navigate_to_pose, fields: {pose: 5;0;0}, count: 0}

  - name: a goal that is accepted after its halt is cancelled
    servers:
      navigate_to_pose: {accept_after: 3s}
    steps:
      - at: 1s
        publish: {emergency_stop: true}
        expect:
          - {cancel: navigate_to_pose, within: 2100ms}

  - name: no second goal goes to a server that ignores cancels
    servers:
      navigate_to_pose: {cancels: ignore}
    steps:
      - at: 5s
        publish: {battery_state: 0.15}
        expect:
          - cancel: navigate_to_pose
          - {goal: any, count: 0}

  - name: a rejected goal is sent again
    servers:
      navigate_to_pose: [reject_after: 0s, reject_after: 0s, succeed_after: 5s]
    expect:
      - {goal: navigate_to_pose, count: 3}
      - status: {root: SUCCESS}

  - name: Nav2 starts late
    servers: {navigate_to_pose: absent}
    steps:
      - at: 5s
        servers: {navigate_to_pose: {succeed_after: 5s}}
        expect:
          - {goal: navigate_to_pose, within: 50ms}
          - status: {root: SUCCESS}

  - name: Nav2 dies and comes back
    duration: 1m
    steps:
      - at: 5s
        servers: {navigate_to_pose: dead}
        expect:
          - {failed: NavigateToGoal, within: 5s}
      - at: 30s
        servers: {navigate_to_pose: {succeed_after: 5s}}
        expect:
          - {goal: navigate_to_pose, count: 1}
          - status: {root: SUCCESS}

  - name: ten minutes, with an obstacle and a recharge on the way
    duration: 10m
    servers:
      navigate_to_pose: {succeed_after: 3m, stop_after: 200ms, feedback: {distance_remaining: 1}}
    steps:
      - {at: 1m, publish: {scan: 0.3}}
      - {at: 1m10s, publish: {scan: 5}}
      - {at: 2m, publish: {battery_state: 0.2}}
      - {at: 6m, publish: {battery_state: 1}}
    expect:
      - {goal: navigate_to_pose, fields: {pose: 5;0;0}, count: 3}
      - {goal: navigate_to_pose, fields: {pose: -1;0;0}, count: 1}
      - one_at_a_time: [navigate_to_pose]
      - status: {root: SUCCESS, NavigateToGoal: SUCCESS}
