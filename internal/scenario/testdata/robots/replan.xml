<Parallel success_threshold="2">
  <FollowPath path="{path}" wait_for_goal="true"/>
  <Sequence>
    <SetBlackboard output_key="path" value="poses: [{pose: {position: {x: 1}}}]"/>
    <Delay delay_msec="2000">
      <SetBlackboard output_key="path" value="poses: [{pose: {position: {x: 2}}}]"/>
    </Delay>
  </Sequence>
</Parallel>
