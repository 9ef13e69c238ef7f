name: bt_executor

services:
  # Beside a Nav2 on this host or its network: docker compose -f docker/compose.yaml up
  executor:
    image: bt_executor:${ROS_DISTRO:-humble}
    pull_policy: never
    build: &build
      context: ..
      dockerfile: docker/Dockerfile
      args:
        ROS_DISTRO: ${ROS_DISTRO:-humble}
      target: runtime
    command: [--ros-args, --params-file, /config/params.yaml]
    network_mode: host
    # A Fast DDS profile of your own can turn shared memory on. The node then hears this host only through that.
    ipc: host
    # What decides who can reach the node. Mount any file or keystore that these name under
    # volumes, at the same path: the node does not start without it.
    environment:
      - ROS_DOMAIN_ID
      - ROS_LOCALHOST_ONLY
      - ROS_AUTOMATIC_DISCOVERY_RANGE
      - ROS_STATIC_PEERS
      - ROS_DISCOVERY_SERVER
      - ROS_SUPER_CLIENT
      - ROS2_EASY_MODE
      - RMW_IMPLEMENTATION
      - ROS_SECURITY_ENABLE
      - ROS_SECURITY_STRATEGY
      - ROS_SECURITY_KEYSTORE
      - ROS_SECURITY_ENCLAVE_OVERRIDE
      - FASTRTPS_DEFAULT_PROFILES_FILE
      - FASTDDS_DEFAULT_PROFILES_FILE
      - FASTDDS_BUILTIN_TRANSPORTS
      - FASTDDS_ENVIRONMENT_FILE
      - CYCLONEDDS_URI
    volumes:
      - ../config:/config:ro
      - journal:/home/robot/.ros # lets a new container cancel the goals of one that was killed
    # Then Docker kills the node and its guardian alike. Keep it well above stop_timeout,
    # after which the guardian takes over the goals that have not ended.
    stop_grace_period: 30s

  # make docker-test
  test:
    profiles: [test]
    image: bt_executor-test:${ROS_DISTRO:-humble}
    pull_policy: never
    build:
      <<: *build
      target: test
    init: true
    shm_size: 512mb

volumes:
  journal:
