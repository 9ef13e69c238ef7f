# From the top of the checkout: docker build -f docker/Dockerfile -t bt_executor .

FROM golang:1.26-bookworm AS go

FROM ros:humble AS base
RUN apt-get update \
 && apt-get install -y --no-install-recommends ros-humble-bond ros-humble-nav2-msgs ros-humble-rmw-cyclonedds-cpp ros-humble-tf2-msgs \
 && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home robot && install -d -o robot -g robot /home/robot/.ros /opt/bt_executor /src

FROM base AS build
COPY --from=go /usr/local/go /usr/local/go
ENV PATH=/usr/local/go/bin:$PATH
USER robot
WORKDIR /src
COPY --chown=robot . .
RUN /ros_entrypoint.sh colcon --log-base /tmp/log build --build-base /tmp/build --merge-install --install-base /opt/bt_executor

# For `make docker-test`. ros:humble has make, g++, rclpy and the default RMW.
FROM build AS test
USER root
RUN apt-get update \
 && apt-get install -y --no-install-recommends iproute2 libfastrtps-dev ros-humble-nav2-bringup ros-humble-navigation2 \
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
