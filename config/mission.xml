<?xml version="1.0" encoding="UTF-8"?>
<!--
  The default mission. Order is priority: the first branch that does not fail halts those below it.

  {goal}      where to go: the ~/goal topic, or the parameter blackboard.goal
  {base}      where to recharge: the parameter blackboard.base
  {patience}  seconds to wait for an obstacle to go: the parameter blackboard.patience, or else 30
-->
<root BTCPP_format="4" main_tree_to_execute="Mission">
  <BehaviorTree ID="Mission">
    <ReactiveFallback>
      <Sequence name="Emergency">
        <CheckEmergency/>
        <ExecuteEmergencyProtocol/>
      </Sequence>
      <CheckOperator/>
      <CheckObstacle patience="{patience}"/>
      <Sequence name="MakeRoom">
        <ShouldBackAway/>
        <AvoidObstacle/>
      </Sequence>
      <Sequence name="GoHome">
        <CheckBattery/>
        <!-- A robot that cannot get home stays where it is, rather than drive on to its goal. -->
        <ForceSuccess>
          <ReturnToBase base="{base}" resend="if_new"/>
        </ForceSuccess>
      </Sequence>
      <CheckCharging until="0.9"/>
      <NavigateToGoal goal="{goal}" resend="if_new" wait_for_goal="true"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
