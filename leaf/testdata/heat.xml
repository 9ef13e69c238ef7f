<ReactiveSequence>
  <RosSubscribe topic="motor_celsius" type="std_msgs/msg/Float64" message.data="{celsius}"/>
  <Inverter><TooHot celsius="{celsius}"/></Inverter>
  <NavigateToGoal goal="5;0;0"/>
</ReactiveSequence>
