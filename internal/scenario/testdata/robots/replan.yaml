version: 1
tree: replan.xml
duration: 11s
scenarios:
  - name: a new path takes the place of the old one
    servers: {follow_path: {succeed_after: 10s}}
    expect:
      - {goal: follow_path, count: 2}
      - {cancel: any, count: 0}
      - {one_at_a_time: follow_path}
      - {succeeded: FollowPath, count: 0}
