<?xml version="1.0" encoding="UTF-8"?>
<!--
  Patrols three waypoints for ever, and rests for two seconds after each round.
  docs/leaves.md has the command that runs it.

  SequenceWithMemory keeps its place when it is halted, so after an obstacle or a recharge
  the robot goes on to the waypoint that it was heading for.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="Patrol">
    <ReactiveFallback>
      <Sequence name="Emergency">
        <CheckEmergency/>
        <ExecuteEmergencyProtocol/>
      </Sequence>
      <CheckOperator/>
      <CheckObstacle distance="0.4"/>
      <Sequence name="Recharge">
        <CheckBattery threshold="0.2" resume="0.8"/>
        <ForceSuccess>
          <ReturnToBase base="0;0;0"/>
        </ForceSuccess>
      </Sequence>
      <SequenceWithMemory name="Round">
        <NavigateToGoal name="Door" goal="2;0;1.57"/>
        <NavigateToGoal name="Window" goal="3;2;3.14"/>
        <NavigateToGoal name="Desk" goal="1;2;-1.57"/>
        <Sleep msec="2000"/>
      </SequenceWithMemory>
    </ReactiveFallback>
  </BehaviorTree>
</root>
