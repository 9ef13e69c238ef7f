# Every key that operates the executor.
version: 1
tree: depot.xml
duration: 1m
publish: {emergency_stop: false}
repeat: {emergency_stop: 200ms}
servers:
  navigate_to_pose: {succeed_after: 10s}
  hatch: {respond_after: 1s} # only an order uses it, and not every scenario has one
leaves:
  Photo: {succeed_after: 1s}
  Unload: {outputs: {parcels: 3}}

scenarios:
  - name: a pause
    steps:
      - {at: 15s, pause: true, expect: [no_goal: any, halted: second, state: paused]}
      - {at: 20s, resume: true, expect: [{goal: navigate_to_pose, fields: {pose: 2;0;0}, count: 1}, state: running]}
    expect:
      - {succeeded: first, count: 1}
      - {started: round, count: 1}

  - name: a reload goes on, with a server that only the new tree has
    servers: {spin: {succeed_after: 1s}}
    steps:
      - {at: 15s, reload: {tree: depot_edited.xml}, expect: {in_order: [succeeded: second, goal: spin, started: rest]}}
    expect:
      - {started: Photo, count: 1}
      - status: {first: SUCCESS, rest: RUNNING, root: RUNNING}

  - name: a reload that is refused changes nothing
    steps:
      - {at: 15s, reload: {tree: depot_broken.xml, refused: true}, expect: [{cancel: any, count: 0}, succeeded: second]}

  - name: a reset starts afresh
    steps:
      - {at: 15s, reset: true, expect: {in_order: [cancel: any, {goal: navigate_to_pose, fields: {pose: 1;0;0}}]}}

  - name: the guardian ends a killed executor's goal, and the next starts afresh
    steps:
      - {at: 15s, kill: true, expect: [no_goal: any, {halted: any, count: 0}, state: gone, status: {second: IDLE}]}
      - {at: 20s, restart: true, expect: {started: first}}

  - name: with a state file the next goes on
    parameters: {state_file: round.state}
    steps:
      - {at: 15s, kill: true}
      - {at: 20s, restart: true, expect: {succeeded: second}}
    expect: [{started: first, count: 1}, {started: Photo, count: 1}, one_at_a_time: [navigate_to_pose]]

  - name: a restart at once waits for the old goal
    parameters: {state_file: true}
    servers: {navigate_to_pose: {succeed_after: 10s, stop_after: 1s}}
    steps:
      - {at: 15s, kill: true, restart: true, expect: {succeeded: second}}
    expect: [one_at_a_time: [navigate_to_pose]]

  - name: an orderly stop halts the tree, and the next start may find an edited one
    steps:
      - at: 15s
        stop: true
        restart: {tree: depot_edited.xml}
        expect: {in_order: [halted: second, cancel: any, succeeded: first, goal: spin]}

  - name: a pause survives a kill
    steps:
      - {at: 5s, pause: true}
      - {at: 6s, kill: true}
      - {at: 7s, restart: true, expect: [no_goal: any, state: paused]}
      - {at: 30s, resume: true, expect: {goal: any}}

  - name: an emergency stop survives a kill
    steps:
      - {at: 5s, publish: {emergency_stop: true}, repeat: {emergency_stop: never}}
      - {at: 6s, kill: true, restart: true, expect: [no_goal: any, succeeded: CheckEmergency]}

  - name: a step changes a script in a restarted executor
    leaves: {Photo: RUNNING}
    steps:
      - {at: 1s, kill: true, restart: true}
      - {at: 20s, leaves: {Photo: SUCCESS}, expect: {started: second, within: 10ms}}

  - name: orders take turns, and an urgent one interrupts
    parameters: {run_main_tree: false}
    steps:
      - {at: 0s, expect: [state: idle, no_goal: any]}
      - at: 1s
        order:
          - {name: a, tree: Deliver, blackboard: {to: 3;0;0}, queue: true}
          - {name: b, tree: Deliver, blackboard: {to: 4;0;0}, queue: true}
        expect: {queue: [a, b]}
      - at: 5s
        order: {name: urgent, tree: Deliver, blackboard: {to: 5;0;0}, priority: 1}
        expect: {queue: [urgent, a, b], within: 1s}
    expect:
      - in_order:
          - halted: carry
          - {order: urgent, outcome: done}
          - {order: a, outcome: done, outputs: {parcels: 3}}
          - {order: b, outcome: done}
      - {request: hatch, count: 3}
      - {succeeded: Deliver, count: 3}
      - {order: any, outcome: failed, count: 0}
      - queue: []

  - name: orders are displaced, cancelled, refused and fail
    steps:
      - {at: 0s, order: {name: a, tree: Deliver, blackboard: {to: 3;0;0}}}
      - {at: 2s, order: {name: b, keep_ticking: true}, expect: {order: a, outcome: displaced}}
      - {at: 4s, cancel_order: b, expect: [{order: b, outcome: cancelled}, no_goal: any]}
      - {at: 6s, order: Deliver, expect: {order: Deliver, outcome: refused, because: needs the blackboard key}}
      - at: 8s
        leaves: {Unload: FAILURE}
        order: {name: c, tree: Deliver, blackboard: {to: 3;0;0}}
        expect: {order: c, outcome: failed, because: Unload}

  - name: orders survive a kill and a stop in the state file
    parameters: {run_main_tree: false, state_file: true}
    steps:
      - at: 1s
        order:
          - {tree: Deliver, blackboard: {to: 3;0;0}, queue: true}
          - {tree: Deliver, blackboard: {to: 4;0;0}, queue: true}
      - {at: 5s, kill: true}
      - {at: 6s, restart: true, expect: {queue: [Deliver, Deliver]}}
      - {at: 8s, stop: true}
      - {at: 10s, restart: true}
    expect: [{order: Deliver, outcome: done, count: 2}, {started: Unload, count: 2}]

  - name: without one they are lost, and the next can be sent with the restart
    parameters: {run_main_tree: false}
    steps:
      - {at: 1s, order: {name: a, tree: Deliver, blackboard: {to: 3;0;0}}}
      - {at: 5s, kill: true, order: {name: b, tree: Deliver, blackboard: {to: 4;0;0}}, restart: true}
    expect: [{order: a, outcome: lost}, {order: b, outcome: done}]

  - name: an operator sends a goal
    steps:
      - at: 5s
        send_goal: {navigate_to_pose: {pose: 9;9;0}}
        expect: [succeeded: CheckOperator, {goal: any, count: 0}, {cancel: any, count: 0}]
      - {at: 30s, resume: true, expect: {goal: any}}

  - name: an operator cancels the goal
    steps:
      - {at: 5s, cancel_goal: navigate_to_pose, expect: [succeeded: CheckOperator, no_goal: any, {cancel: any, count: 0}]}

  - name: a server that is slow to stop needs a longer grace
    servers: {navigate_to_pose: {stop_after: 1s}}
    steps:
      - {at: 5s, publish: {emergency_stop: true}, expect: {no_goal: navigate_to_pose, grace: 1100ms}}
