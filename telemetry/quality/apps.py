from capacity.parts import Panel, Part


class QualityConfig(Part):
    default = True
    name = "telemetry.quality"
    panels = (Panel("profiles", 40, "Quality", "profile-quality"),)
