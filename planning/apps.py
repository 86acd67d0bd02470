from capacity.parts import MenuItem, Part


class PlanningConfig(Part):
    default = True
    name = "planning"
    menu = (MenuItem("Decide", 10, "Overview", "overview"),)
    gauges = ("planning.overview.gauges.plan_gauges",)
