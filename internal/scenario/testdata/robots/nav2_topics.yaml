# Nav2's nodes read topics that need never be published.
version: 1
tree: nav2_topics.xml
duration: 3s
scenarios:
  - name: the first tick looks for TF and odometry for a second, and waits for nothing else
    steps:
      - at: 0s
        expect: {started: Sleep, within: 1050ms}
  - name: a selector follows its topic
    parameters: {input_timeout: 0}
    steps:
      - at: 1s
        publish: {planner_selector: Lattice}
        expect: {blackboard: {planner: Lattice}, within: 50ms}
  - name: an update moves the goal to where the robot is
    parameters: {input_timeout: 0}
    steps:
      - at: 1s
        publish:
          tf: {transforms: [{header: {frame_id: map}, child_frame_id: base_link, transform: {translation: {x: 2}}}]}
        expect: {halted: Sleep, count: 0, within: 900ms}
      - at: 2s
        publish: {goal_update: {header: {stamp: 2, frame_id: map}, pose: 2;0;0}}
        expect: {succeeded: GoalReached, within: 50ms}
  - name: odometry shows a jolt
    parameters: {input_timeout: 0}
    steps:
      - at: 1s
        publish: {odom: {header: {stamp: 1}, twist: {twist: {linear: {x: 1}}}}}
      - at: 1050ms
        publish: {odom: {header: {stamp: 1.05}}}
        expect: {succeeded: IsStuck, within: 150ms}
