# The leaves of dock.xml.
version: 1
nodes:
  Dock:
    extends: RosAction
    doc: Docks with Nav2's docking server.
    set:
      action: dock_robot
      type: nav2_msgs/action/DockRobot
      resource: base
      inner_actions: [navigate_to_pose]
    ports:
      dock_id: {to: goal.dock_id, required: true, doc: The dock's name in the server's database.}
      error_code: result.error_code

  Report:
    extends: RosPublish
    doc: Tells the operator.
    set: {topic: report, type: std_msgs/msg/String}
    ports:
      text: {to: message.data, required: true}

# Used only where the type is not installed. This is its layout in Nav2 1.3 (Jazzy).
types:
  nav2_msgs/action/DockRobot: |
    bool use_dock_id true
    string dock_id
    geometry_msgs/PoseStamped dock_pose
    string dock_type
    float32 max_staging_time 1000.0
    bool navigate_to_staging_pose true
    ---
    bool success true
    uint16 error_code
    uint16 num_retries
    string error_msg
    ---
    uint16 state
    builtin_interfaces/Duration docking_time
    uint16 num_retries
