<root BTCPP_format="4" main_tree_to_execute="Round">
  <BehaviorTree ID="Round">
    <ReactiveFallback>
      <CheckEmergency/>
      <CheckOperator/>
      <Sequence name="round">
        <NavigateToGoal name="first" goal="1;0;0"/>
        <Photo/>
        <NavigateToGoal name="second" goal="2;0;0"/>
        <Spin spin_dist="1"/>
        <Sleep name="rest" msec="3600000"/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
  <BehaviorTree ID="Deliver">
    <Sequence>
      <NavigateToGoal name="carry" goal="{to}"/>
      <RosService service="hatch" type="std_srvs/srv/Trigger"/>
      <Unload parcels="{parcels}"/>
    </Sequence>
  </BehaviorTree>
</root>
