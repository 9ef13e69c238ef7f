<ReactiveFallback>
  <CheckEmergency/>
  <Turn degrees="270"/>
</ReactiveFallback>
