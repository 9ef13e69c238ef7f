# The inspection round of config/examples.
version: 1
tree: ../examples/inspection.xml
parameters: {until: done}
duration: 2m
publish: {scan: 4, emergency_stop: false, temperature: {temperature: 21}}
repeat: {scan: 100ms, temperature: 500ms}
servers:
  navigate_to_pose: {succeed_after: 10s}

scenarios:
  - name: each station is visited once, in order
    expect:
      - in_order:
          - {goal: navigate_to_pose, fields: {pose: 1.5;1.5;1.57}}
          - {goal: navigate_to_pose, fields: {pose: 6.5;1.5;0}}
          - {goal: navigate_to_pose, fields: {pose: 4.5;1;3.14}}
          - {goal: navigate_to_pose, fields: {pose: 2;-0.5;3.14}}
          - {message: inspection_report, fields: {data: All is well}}
      - {goal: navigate_to_pose, count: 4}
      - {request: take_photo, count: 4}
      - status: {root: SUCCESS}

  - name: each station has its own limit, and two retries
    publish: {temperature: {temperature: 40}}
    expect:
      - {request: take_photo, count: 8}
      - {message: inspection_report, fields: {data: "Skipped: Rack, Desk"}, count: 1}

  - name: a station that cannot be reached is skipped
    servers:
      navigate_to_pose: [succeed_after: 10s, abort_after: 1s, abort_after: 1s, abort_after: 1s, succeed_after: 10s]
    expect:
      - {goal: navigate_to_pose, fields: {pose: 6.5;1.5;0}, count: 3}
      - {request: take_photo, count: 3}
      - {message: inspection_report, fields: {data: "Skipped: Boiler"}, count: 1}

  - name: a retry can save a station
    servers:
      take_photo: [response: {success: false}, response: {success: true}]
    expect:
      - {request: take_photo, count: 5}
      - {message: inspection_report, fields: {data: All is well}, count: 1}

  - name: after an obstacle and an emergency it goes on where it was
    steps:
      - {at: 15s, publish: {scan: 0.2}, expect: [{cancel: navigate_to_pose, within: 50ms}, {goal: any, count: 0}]}
      - {at: 20s, publish: {scan: 4}, expect: [{goal: navigate_to_pose, fields: {pose: 6.5;1.5;0}, count: 1}]}
      - {at: 25s, publish: {emergency_stop: true}, expect: [{cancel: navigate_to_pose, within: 50ms}, {goal: any, count: 0}]}
      - {at: 30s, publish: {emergency_stop: false}}
    expect:
      - {goal: navigate_to_pose, fields: {pose: 1.5;1.5;1.57}, count: 1}
      - {request: take_photo, count: 4}
      - {message: inspection_report, fields: {data: All is well}, count: 1}

  - name: a night with deliveries, a recharge, a pause, a reload and a crash
    parameters: {until: stopped, state_file: true}
    duration: 2h10m
    publish: {battery_state: 0.8}
    repeat: {scan: 200ms, battery_state: 1s}
    servers:
      navigate_to_pose: {succeed_after: 20s}
      take_photo: {respond_after: 5s}
      load: {respond_after: 5s, response: {message: parcel}}
      unload: {respond_after: 5s}
    steps:
      - at: 30s   # on the way to the second station
        order:
          - {name: mail, tree: Deliver, blackboard: {from: 1.5;0;0, to: 6;-0.5;0}, queue: true}
          - {name: tools, tree: Deliver, blackboard: {from: 5.5;1.5;0, to: 1.5;0;0}, queue: true}
      - at: 65s   # with the mail on board
        order: {name: medicine, tree: Deliver, blackboard: {from: 5.5;1.5;0, to: 2.5;0;0}, priority: 1}
        expect: {queue: [medicine, mail, tools]}
      - {at: 100s, kill: true, expect: {no_goal: any}}
      - {at: 110s, restart: true}
      - at: 235s  # in the middle of the second photo
        publish: {battery_state: 0.15}
        expect: [{halted: TakePhoto}, {goal: navigate_to_pose, fields: {pose: 0;0;3.14}, count: 1}]
      - at: 10m
        publish: {battery_state: 0.95}
        expect: {in_order: [{goal: navigate_to_pose, fields: {pose: 6.5;1.5;0}}, {succeeded: TakePhoto}]}
      - {at: 10m35s, pause: true, expect: {no_goal: any}}
      - {at: 15m, reload: true, expect: {no_goal: any}}
      - {at: 16m, resume: true}
      - at: 20m
        expect: [{no_goal: any}, {status: {Rest: SUCCESS}}]
      - {at: 1h, kill: true}
      - {at: 1h10m, restart: true, expect: {no_goal: any}}
      - at: 2h
        expect:
          - in_order:
              - {goal: navigate_to_pose, fields: {pose: 1.5;1.5;1.57}}
              - {goal: navigate_to_pose, fields: {pose: 6.5;1.5;0}}
              - {goal: navigate_to_pose, fields: {pose: 4.5;1;3.14}}
              - {goal: navigate_to_pose, fields: {pose: 2;-0.5;3.14}}
          - {request: take_photo, count: 4}
    expect:
      - in_order:
          - {order: medicine, outcome: done, outputs: {parcel: parcel}}
          - {order: mail, outcome: done}
          - {order: tools, outcome: done}
      - {request: load, count: 3}
      - {request: unload, count: 3}
      - {succeeded: TakePhoto, count: 8}
      - {goal: navigate_to_pose, fields: {pose: 1.5;1.5;1.57}, count: 2}
      - {goal: navigate_to_pose, fields: {pose: 2;-0.5;3.14}, count: 2}
      - {message: inspection_report, fields: {data: All is well}, count: 2}
