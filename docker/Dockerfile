# From the top of the checkout:
#   docker build -f docker/Dockerfile --build-arg ROS_DISTRO=jazzy -t bt_executor:jazzy .
ARG ROS_DISTRO=humble

FROM golang:1.26-bookworm AS go

# From here on, ROS_DISTRO is the base image's own variable.
FROM ros:${ROS_DISTRO} AS base
# ROS keeps no ABI between its updates, so new packages may not load beside the image's older ones.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get upgrade -y --with-new-pkgs --no-install-recommends \
 && apt-get install -y --no-install-recommends python3 \
      ros-${ROS_DISTRO}-bond ros-${ROS_DISTRO}-nav2-msgs ros-${ROS_DISTRO}-rmw-cyclonedds-cpp ros-${ROS_DISTRO}-tf2-msgs \
 && rm -rf /var/lib/apt/lists/*
# One uid on every release, so that each can read the other's journal. Ubuntu 24.04 has given it to a user.
RUN if getent passwd ubuntu; then userdel --remove ubuntu; fi \
 && useradd --uid 1000 --create-home robot \
 && install -d -o robot -g robot /home/robot/.ros /opt/bt_executor /src

FROM base AS build
COPY --from=go /usr/local/go /usr/local/go
ENV PATH=/usr/local/go/bin:$PATH
USER robot
WORKDIR /src
COPY --chown=robot:robot . .
RUN /ros_entrypoint.sh colcon --log-base /tmp/log build --build-base /tmp/build --merge-install --install-base /opt/bt_executor

# For `make docker-test`. The base image has make, g++, rclpy, and the Fast DDS that `make build` uses.
FROM build AS test
USER root
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      iproute2 ros-${ROS_DISTRO}-nav2-bringup ros-${ROS_DISTRO}-navigation2 \
 && rm -rf /var/lib/apt/lists/*
USER robot
CMD ["bash", "-c", "source /opt/bt_executor/setup.bash && make test-rclgo integration"]

FROM base AS runtime
COPY --from=build /opt/bt_executor /opt/bt_executor
COPY docker/entrypoint /entrypoint
USER robot
WORKDIR /home/robot
ENTRYPOINT ["/entrypoint"]
CMD []
