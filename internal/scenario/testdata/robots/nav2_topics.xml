<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <PipelineSequence>
      <PlannerSelector default_planner="Grid" selected_planner="{planner}"/>
      <GoalUpdater input_goal="5;0;0" output_goal="{target}">
        <ReactiveFallback>
          <GoalReached goal="{target}"/>
          <IsStuck/>
          <Sleep msec="60000"/>
        </ReactiveFallback>
      </GoalUpdater>
    </PipelineSequence>
  </BehaviorTree>
</root>
