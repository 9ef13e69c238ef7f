<!--
  The navigator's trees, for a machine that does not have Nav2's. They behave as its default ones do:
  against Humble's servers every failure gets a recovery, and against later ones only those whose code says that it may help.
-->
<root BTCPP_format="4" main_tree_to_execute="ToPose">
  <BehaviorTree ID="ToPose">
    <RecoveryNode name="navigate" number_of_retries="6">
      <PipelineSequence name="plan and drive">
        <SubTree ID="ChoosePlugins" _autoremap="true"/>
        <RateController hz="1">
          <RecoveryNode name="plan">
            <ComputePathToPose goal="{goal}" planner_id="{selected_planner}" path="{path}" error_code_id="{compute_path_error_code}"/>
            <SubTree ID="HelpPlanner" _autoremap="true"/>
          </RecoveryNode>
        </RateController>
        <SubTree ID="Drive" _autoremap="true"/>
      </PipelineSequence>
      <SubTree ID="Recover" _autoremap="true"/>
    </RecoveryNode>
  </BehaviorTree>

  <BehaviorTree ID="ThroughPoses">
    <RecoveryNode name="navigate" number_of_retries="6">
      <PipelineSequence name="plan and drive">
        <SubTree ID="ChoosePlugins" _autoremap="true"/>
        <RateController hz="0.333">
          <RecoveryNode name="plan">
            <Sequence>
              <RemovePassedGoals input_goals="{goals}" output_goals="{goals}" radius="0.7"/>
              <ComputePathThroughPoses goals="{goals}" planner_id="{selected_planner}" path="{path}" error_code_id="{compute_path_error_code}"/>
            </Sequence>
            <SubTree ID="HelpPlanner" _autoremap="true"/>
          </RecoveryNode>
        </RateController>
        <SubTree ID="Drive" _autoremap="true"/>
      </PipelineSequence>
      <SubTree ID="Recover" _autoremap="true"/>
    </RecoveryNode>
  </BehaviorTree>

  <BehaviorTree ID="ChoosePlugins">
    <Sequence>
      <PlannerSelector default_planner="GridBased" selected_planner="{selected_planner}"/>
      <ControllerSelector default_controller="FollowPath" selected_controller="{selected_controller}"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="HelpPlanner">
    <Sequence>
      <Fallback name="may it help?">
        <AreErrorCodesPresent name="no code" error_code="{compute_path_error_code}" error_codes_to_check="0"/>
        <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
      </Fallback>
      <ClearEntireCostmap name="clear the planner's costmap" service_name="global_costmap/clear_entirely_global_costmap"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Drive">
    <RecoveryNode name="drive">
      <FollowPath path="{path}" controller_id="{selected_controller}" error_code_id="{follow_path_error_code}"/>
      <Sequence>
        <Fallback name="may it help?">
          <AreErrorCodesPresent name="no code" error_code="{follow_path_error_code}" error_codes_to_check="0"/>
          <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
        </Fallback>
        <ClearEntireCostmap name="clear the controller's costmap" service_name="local_costmap/clear_entirely_local_costmap"/>
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>

  <!-- Each run tries the next remedy, and a new goal ends it. -->
  <BehaviorTree ID="Recover">
    <Sequence>
      <Fallback name="may anything help?">
        <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
        <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
        <Sequence name="no codes">
          <AreErrorCodesPresent error_code="{follow_path_error_code}" error_codes_to_check="0"/>
          <AreErrorCodesPresent error_code="{compute_path_error_code}" error_codes_to_check="0"/>
        </Sequence>
      </Fallback>
      <ReactiveFallback>
        <GoalUpdated/>
        <RoundRobin name="remedies">
          <Sequence name="clear both costmaps">
            <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
            <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
          </Sequence>
          <Spin spin_dist="1.57"/>
          <Wait wait_duration="5"/>
          <BackUp backup_dist="0.3" backup_speed="0.05"/>
        </RoundRobin>
      </ReactiveFallback>
    </Sequence>
  </BehaviorTree>
</root>
