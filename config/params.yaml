# The node's parameters, each at its default. With stock Nav2, change nothing: start it and
# publish a geometry_msgs/PoseStamped on bt_executor/goal.
# Topics, thresholds and action names are ports in the tree: see mission.xml.
# `bt_executor navigator` reads Nav2's file instead: see docs/navigator.md.

/**/bt_executor: # in any namespace
  ros__parameters:
    # What to run. A change to these three takes effect at the next ~/reload.
    tree: "" # a file or a folder; empty for the shipped mission
    main_tree: "" # a tree's ID; empty for the file's own choice
    # nodes: ["arm.yaml", "my_leaves.py"] # files of further leaves

    # Values that a tree reads as {key}. A pose is "x;y;yaw", in metres and radians on the map.
    # blackboard:
    #   goal: "3;1;0" # drive here as soon as Nav2 is active
    #   base: "0;0;0" # where to recharge; without it, a low battery stops the robot where it is
    #   patience: 30.0 # seconds to wait for an obstacle to go before planning round it; 0 is for ever

    run_main_tree: true # false waits for ~/execute_tree or ~/resume
    until: stopped # done exits when the root completes, with status 0 if it succeeded; a guard that holds the robot does not end it
    tick_rate: 10.0 # Hz for a tree that must be polled; inputs, goals and timers tick at once
    input_timeout: 3.0 # seconds that the first tick waits for a message on each input
    stop_timeout: 4.0 # seconds that stopping waits for goals to end
    use_sim_time: false # tree timers and data ages follow /clock

    # The rest are read at the start only.

    # To let Nav2's lifecycle manager run the node, add bt_executor to the
    # manager's node_names, and set autostart to false and bond to true.
    autostart: true
    bond: false

    # What cancels our goals if the node cannot.
    guardian: true # a second process, which acts when the node dies or hangs
    journal_dir: "" # open goals, a pause and a pressed stop are noted here for the next start; empty for bt_executor under $ROS_HOME or ~/.ros

    # The mission's place, its keys and the orders are kept here, and the next start goes on with them; empty for nowhere.
    state_file: ""

    # Watching it. Neither the page nor Groot2 asks for a password.
    monitor_port: 0 # the live page, such as 8080; 0 for none
    groot2_port: 0 # Groot2 expects 1667, and also uses the next port; 0 for none
    monitor_address: "127.0.0.1" # where both listen
    record: true # keep a recording of at most 64 MiB, for `bt_executor replay`
    record_dir: "" # empty for bt_executor/recordings under $ROS_HOME or ~/.ros
