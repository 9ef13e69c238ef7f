<?xml version="1.0" encoding="UTF-8"?>
<!--
  Docks at "a", or else says why not and docks at "b". An emergency stops it.
  Dock and Report are described in dock.yaml.
  docs/leaves.md has the command that runs it.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="DockAnywhere">
    <ReactiveFallback>
      <Sequence name="Emergency">
        <CheckEmergency/>
        <ExecuteEmergencyProtocol/>
      </Sequence>
      <Fallback>
        <Dock dock_id="a" reason="{why}"/>
        <Sequence>
          <Report text="{why}"/>
          <Dock dock_id="b"/>
        </Sequence>
      </Fallback>
    </ReactiveFallback>
  </BehaviorTree>
</root>
