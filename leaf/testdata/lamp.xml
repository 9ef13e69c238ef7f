<LightIfDark lux="20" said="{said}"/>
