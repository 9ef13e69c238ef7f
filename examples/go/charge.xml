<?xml version="1.0" encoding="UTF-8"?>
<!--
  Drives up to the nearest charger. The chargers are along the walls of the simulated office.
  Run it with until:=done, or it starts again when it has finished.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="Charge">
    <ReactiveFallback>
      <Sequence name="Emergency">
        <CheckEmergency/>
        <ExecuteEmergencyProtocol/>
      </Sequence>
      <Sequence name="GoCharge">
        <!-- The simulated robot's odom frame is its map. On a real one, read amcl_pose. -->
        <RosSubscribe name="Locate" topic="odom" type="nav_msgs/Odometry" message.pose.pose="{here}"/>
        <RosSubscribe name="ReadBattery" topic="battery_state" type="sensor_msgs/BatteryState" message.percentage="{charge}"/>
        <Nearest to="{here}" among="7.5;1;0 | 1;-1.3;-1.57 | 2;2.3;1.57" pose="{charger}" distance="{distance}"/>
        <CanReach distance="{distance}" charge="{charge}"/>
        <SetBase pose="{charger}"/>
        <Approach target="{charger}"/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
</root>
