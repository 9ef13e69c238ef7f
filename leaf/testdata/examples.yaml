version: 1
duration: 10s

scenarios:
  - name: it drives to the nearest charger
    tree: nearest.xml
    expect:
      - {goal: navigate_to_pose, fields: {pose: 5;1;0}, count: 1}

  - name: it turns the shorter way, until an emergency
    tree: turn.xml
    publish: {emergency_stop: false}
    expect:
      - {goal: spin, fields: {target_yaw: -1.5707964}, count: 1}
    steps:
      - at: 5s
        publish: {emergency_stop: true}
        expect:
          - {cancel: spin, within: 5ms}

  - name: a hot motor stops the robot
    tree: heat.xml
    publish: {motor_celsius: 40}
    expect:
      - {goal: navigate_to_pose, count: 1}
    steps:
      - at: 5050ms
        publish: {motor_celsius: 95}
        expect:
          - {cancel: navigate_to_pose, within: 5ms}

  - name: it turns the lamp on in the dark
    tree: lamp.xml
    parameters: {until: done}
    servers:
      lamp: {response: {message: lit}}
    expect:
      - {request: lamp, fields: {data: true}, count: 1}
      - blackboard: {said: lit}
