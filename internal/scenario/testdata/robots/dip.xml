<ReactiveFallback>
  <Sequence>
    <CheckBattery hold="3"/>
    <ReturnToBase/>
  </Sequence>
  <NavigateToGoal/>
</ReactiveFallback>
