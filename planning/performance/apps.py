from capacity.parts import MenuItem, Panel, Part


class PerformanceConfig(Part):
    default = True
    name = "planning.performance"
    menu = (MenuItem("Evidence", 20, "Service curves", "curves"),)
    panels = (Panel("profiles", 10, "Service curves", "profile-curves"),)
