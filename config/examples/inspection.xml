<?xml version="1.0" encoding="UTF-8"?>
<!-- A round of the stations in stations.csv. docs/lists.md explains it, and has the command that runs it. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Inspection">
    <ReactiveFallback>
      <Sequence name="Emergency">
        <CheckEmergency/>
        <ExecuteEmergencyProtocol/>
      </Sequence>
      <CheckOperator/>
      <CheckObstacle/>
      <SequenceWithMemory name="Round">
        <ForEach file="stations.csv" item="{station}" skip_failed="true" skipped="{skipped}">
          <RetryUntilSuccessful num_attempts="3">
            <Sequence name="Visit">
              <NavigateToGoal goal="{station.pose}"/>
              <RosService name="TakePhoto" service="take_photo" type="std_srvs/srv/Trigger"/>
              <RosCondition name="IsCool" topic="temperature" type="sensor_msgs/msg/Temperature" max_age="2"
                            expression="temperature &lt;= limit" var.limit="{station.limit}"/>
            </Sequence>
          </RetryUntilSuccessful>
        </ForEach>
        <Script code="report := len(skipped) == 0 ? 'All is well' : 'Skipped: ' .. join(s in skipped: s.name)"/>
        <RosPublish name="Report" topic="inspection_report" type="std_msgs/msg/String" message.data="{report}"/>
      </SequenceWithMemory>
    </ReactiveFallback>
  </BehaviorTree>
</root>
