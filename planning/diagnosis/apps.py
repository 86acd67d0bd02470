from capacity.parts import MenuItem, Panel, Part


class DiagnosisConfig(Part):
    default = True
    name = "planning.diagnosis"
    menu = (MenuItem("Evidence", 15, "Diagnosis", "diagnosis"),)
    panels = (Panel("classes", 5, "Diagnosis", "class-diagnosis"),)
