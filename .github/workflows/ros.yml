name: ROS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  runtime:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      ROS_DISTRO: ${{ matrix.distro }}
    steps:
      - uses: actions/checkout@v4
      - run: docker compose -f docker/compose.yaml build executor
      - run: RMW_IMPLEMENTATION=rmw_fastrtps_cpp docker/smoke "bt_executor:$ROS_DISTRO"
      - run: RMW_IMPLEMENTATION=rmw_cyclonedds_cpp docker/smoke "bt_executor:$ROS_DISTRO"

  integration:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    runs-on: ubuntu-24.04
    timeout-minutes: 200 # above the tests' own limit, which says where they hung
    env:
      ROS_DISTRO: ${{ matrix.distro }}
    steps:
      - uses: actions/checkout@v4
      - run: make docker-test
