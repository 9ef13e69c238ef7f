<!-- A path that keeps changing is sent over the running goal. A changed plugin, and another leaf, have to wait for every id. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveFallback>
      <ScriptCondition code="mode == 0"/>
      <ReactiveSequence>
        <ScriptCondition code="mode == 1"/>
        <BackUp retry_delay="0.3"/>
      </ReactiveSequence>
      <FollowPath path="{path}" controller_id="{plugin}" retry_delay="0.3"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
