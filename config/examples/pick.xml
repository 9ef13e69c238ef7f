<?xml version="1.0" encoding="UTF-8"?>
<!--
  Drives to a table and picks a cup while watching the force at the wrist. An emergency halts
  whatever runs, at any depth. The leaves are described in pick.yaml.
  docs/leaves.md has the command that runs it.
-->
<root BTCPP_format="4" main_tree_to_execute="Pick">
  <BehaviorTree ID="Pick">
    <ReactiveFallback>
      <IsEmergency/>
      <!-- A halted job starts again. One that has ended, well or badly, does not. -->
      <RunOnce>
        <Sequence>
          <NavigateToGoal goal="2;1;0"/>
          <!-- Whichever ends first decides, and the other is halted. -->
          <Parallel success_count="1" failure_count="1">
            <PickObject object="cup"/>
            <SubTree ID="MonitorForce"/>
          </Parallel>
        </Sequence>
      </RunOnce>
      <IdleAction/>
    </ReactiveFallback>
  </BehaviorTree>

  <BehaviorTree ID="MonitorForce">
    <KeepRunningUntilFailure>
      <Inverter>
        <IsForceAbove newtons="20"/>
      </Inverter>
    </KeepRunningUntilFailure>
  </BehaviorTree>
</root>
