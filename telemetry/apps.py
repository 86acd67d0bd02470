from capacity.parts import MenuItem, Part


class TelemetryConfig(Part):
    default = True
    name = "telemetry"
    menu = (MenuItem("Evidence", 10, "Classes", "classes"), MenuItem("Set-up", 20, "Imports", "imports"))
