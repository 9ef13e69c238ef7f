<ReactiveFallback>
  <Sequence>
    <RosSubscribe topic="motor_celsius" type="std_msgs/msg/Float64" message.data="{celsius}"/>
    <TooHot celsius="{celsius}"/>
  </Sequence>
  <NavigateToGoal goal="5;0;0"/>
</ReactiveFallback>
