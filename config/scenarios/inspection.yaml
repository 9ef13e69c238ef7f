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
