version: 1
tree: charge.xml
nodes: [my_leaves.py]
duration: 1m
parameters: {until: done}
publish:
  odom: {pose.pose: 6;1;0}
  battery_state: 0.5
  emergency_stop: false
servers:
  navigate_to_pose: {succeed_after: 20s}

scenarios:
  - name: it stops short of the nearest charger
    expect:
      - {goal: navigate_to_pose, fields: {pose: 7;1;0}, count: 1}
      - blackboard: {distance: 1.5}
      - status: {root: SUCCESS}

  - name: it does not set out on a flat battery
    publish: {battery_state: 0.01}
    expect:
      - failed: CanReach
      - no_goal: any

  - name: an emergency stop cancels the goal
    steps:
      - at: 5s
        publish: {emergency_stop: true}
        expect:
          - halted: Approach
          - {cancel: navigate_to_pose, within: 50ms}
