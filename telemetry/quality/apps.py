from capacity.parts import Part


class QualityConfig(Part):
    default = True
    name = "telemetry.quality"
