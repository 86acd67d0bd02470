from capacity.parts import MenuItem, Part, Schedule


class PlanningConfig(Part):
    default = True
    name = "planning"
    menu = (MenuItem("Decide", 10, "Overview", "overview"),)
    schedules = (Schedule("planning.overview.warming.warm", 60, "Sum up the week"),)
    gauges = ("planning.overview.gauges.plan_gauges",)
