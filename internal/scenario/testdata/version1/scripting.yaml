# Every kind of node that can be scripted.
version: 1
tree: foreign.xml
duration: 10s
parameters: {until: done}
publish: {scan: 5}
repeat: {scan: 100ms}
servers: {navigate_to_pose: {succeed_after: 2s}}
leaves:
  FindShelf: {outputs: {shelf: 4;0;0}}
  NotWritten: SUCCESS
  Wait: SUCCESS
  WithHornOn: CHILD
  InTurn: CHILD

scenarios:
  - name: subtrees, a namesake, and an unknown decorator and control that run their children
    expect:
      - {goal: navigate_to_pose, fields: {pose: 4;0;0}, within: 50ms}
      - in_order: [succeeded: WithHornOn, succeeded: one, started: two, succeeded: root]

  - name: a decorator with a result leaves its child alone
    leaves: {WithHornOn: {fail_after: 1s}}
    expect: [{started: InTurn, count: 0}, status: {root: FAILURE}]

  - name: a subtree that is faked at first, and then runs
    parameters: {until: stopped}
    leaves: {FindShelf: [FAILURE, CHILD], ReadLabel: {outputs: {pose: 6;0;0}}}
    expect: {in_order: [failed: FindShelf, ticked: ReadLabel, {goal: navigate_to_pose, fields: {pose: 6;0;0}}]}

  - name: a step takes the child from a decorator
    steps:
      - {at: 1s, leaves: {WithHornOn: FAILURE}, expect: [{cancel: any, within: 10ms}, status: {root: FAILURE}]}

  - name: a scripted control keeps its place through a restart
    parameters: {state_file: true}
    steps:
      - {at: 3500ms, kill: true, restart: true, expect: [{started: one, count: 0}, succeeded: two, succeeded: root]}
