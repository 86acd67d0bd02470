from capacity.parts import MenuItem, Panel, Part


class CostConfig(Part):
    default = True
    name = "planning.cost"
    menu = (MenuItem("Decide", 30, "Cost", "cost"), MenuItem("Decide", 31, "Budget", "budget"))
    panels = (Panel("offers", 10, "The full cost", "offer-cost"),)
