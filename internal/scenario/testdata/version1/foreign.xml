<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <SubTree ID="FindShelf" shelf="{where}"/>
      <SubTree ID="NotWritten" _autoremap="true"/>
      <Wait for="lift" floor="2"/>
      <WithHornOn>
        <NavigateToGoal goal="{where}"/>
      </WithHornOn>
      <InTurn>
        <Sleep name="one" msec="1000"/>
        <Sleep name="two" msec="1000"/>
      </InTurn>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="FindShelf">
    <Fallback>
      <CheckObstacle/>
      <ReadLabel pose="{shelf}"/>
    </Fallback>
  </BehaviorTree>
</root>
