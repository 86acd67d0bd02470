from capacity.parts import Part


class DiagnosisConfig(Part):
    default = True
    name = "planning.diagnosis"
