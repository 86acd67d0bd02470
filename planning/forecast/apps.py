from capacity.parts import MenuItem, Panel, Part


class ForecastConfig(Part):
    default = True
    name = "planning.forecast"
    menu = (MenuItem("Decide", 20, "Plan", "plan"),)
    panels = (Panel("pools", 10, "Plan", "pool-plan"),)
