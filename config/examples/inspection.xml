<?xml version="1.0" encoding="UTF-8"?>
<!--
  A round of the stations in stations.csv every two hours, and deliveries on order, in the simulated office.
  docs/lists.md explains the round, and docs/missions.md the rest.
-->
<root BTCPP_format="4" main_tree_to_execute="Inspection">
  <BehaviorTree ID="Inspection">
    <ReactiveFallback>
      <Sequence name="Emergency">
        <CheckEmergency/>
        <ExecuteEmergencyProtocol/>
      </Sequence>
      <CheckOperator/>
      <CheckObstacle/>
      <Sequence name="Recharge">
        <CheckBattery/>
        <ForceSuccess>
          <ReturnToBase base="0;0;3.14" resend="if_new"/>
        </ForceSuccess>
      </Sequence>
      <CheckCharging until="0.9"/>
      <Orders/>
      <Schedule every="2h">
        <SequenceWithMemory name="Round">
          <ForEach file="stations.csv" item="{station}" skip_failed="true" skipped="{skipped}">
            <RetryUntilSuccessful num_attempts="3">
              <!-- The photo is tied to its station: if the robot has been taken away, it drives back first. -->
              <ReactiveSequence name="Visit">
                <NavigateToGoal goal="{station.pose}" resend="if_moved"/>
                <Sequence name="Inspect">
                  <RosService name="TakePhoto" service="take_photo" type="std_srvs/srv/Trigger"/>
                  <RosCondition name="IsCool" topic="temperature" type="sensor_msgs/msg/Temperature" max_age="2"
                                expression="temperature &lt;= limit" var.limit="{station.limit}"/>
                </Sequence>
              </ReactiveSequence>
            </RetryUntilSuccessful>
          </ForEach>
          <Script code="report := len(skipped) == 0 ? 'All is well' : 'Skipped: ' .. join(s in skipped: s.name)"/>
          <RosPublish name="Report" topic="inspection_report" type="std_msgs/msg/String" message.data="{report}"/>
        </SequenceWithMemory>
      </Schedule>
      <ReturnToBase name="Rest" base="0;0;3.14"/>
    </ReactiveFallback>
  </BehaviorTree>

  <!-- bt_executor run Deliver 'from=1.5;0;0' 'to=6;-0.5;0' -->
  <BehaviorTree ID="Deliver">
    <SequenceWithMemory>
      <ReactiveSequence name="Collect">
        <NavigateToGoal goal="{from}" resend="if_moved"/>
        <RosService name="Load" service="load" type="std_srvs/srv/Trigger" timeout="300" response.message="{parcel}"/>
      </ReactiveSequence>
      <ReactiveSequence name="HandOver">
        <NavigateToGoal goal="{to}" resend="if_moved"/>
        <RosService name="Unload" service="unload" type="std_srvs/srv/Trigger" timeout="300"/>
      </ReactiveSequence>
    </SequenceWithMemory>
  </BehaviorTree>
</root>
