<Sequence>
  <Nearest to="4;0;0" among="0;0;0|5;1;0" nearest="{charger}"/>
  <NavigateToGoal goal="{charger}"/>
</Sequence>
