// An rclcpp action server whose goals run until cancelled. ros_servers_test.go says what it prints.
#include <atomic>
#include <iostream>
#include <thread>

#include <nav2_msgs/action/navigate_to_pose.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>

using namespace std::chrono_literals;
using Action = nav2_msgs::action::NavigateToPose;
using Handle = std::shared_ptr<rclcpp_action::ServerGoalHandle<Action>>;

namespace {
std::atomic<bool> busy;

void say(const std::string &word) { std::cout << word + "\n" << std::flush; }

rclcpp_action::GoalResponse consider(const rclcpp_action::GoalUUID &, std::shared_ptr<const Action::Goal>) {
  if (busy.exchange(true)) say("overlap");
  say("asked");
  std::string line;
  std::getline(std::cin, line);
  return rclcpp_action::GoalResponse::ACCEPT_AND_EXECUTE;
}

void execute(Handle handle) {
  say("started");
  while (!handle->is_canceling()) std::this_thread::sleep_for(10ms);
  std::this_thread::sleep_for(300ms);
  busy = false;
  say("cancelled");
  handle->canceled(std::make_shared<Action::Result>());
}
} // namespace

int main(int argc, char **argv) {
  rclcpp::init(argc, argv, rclcpp::InitOptions(), rclcpp::SignalHandlerOptions::None);
  auto node = std::make_shared<rclcpp::Node>("server");
  auto server = rclcpp_action::create_server<Action>(
      node, "navigate_to_pose", consider, [](Handle) { return rclcpp_action::CancelResponse::ACCEPT; },
      [](Handle handle) { std::thread(execute, handle).detach(); });
  say("ready");
  rclcpp::spin(node);
}
