from capacity.parts import MenuItem, Part


class CostConfig(Part):
    default = True
    name = "planning.cost"
    menu = (MenuItem("Decide", 30, "Cost", "cost"),)
