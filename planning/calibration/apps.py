from capacity.parts import Part


class CalibrationConfig(Part):
    default = True
    name = "planning.calibration"
