from capacity.parts import MenuItem, Panel, Part


class WhatIfConfig(Part):
    default = True
    name = "planning.whatif"
    menu = (MenuItem("Decide", 40, "What if", "whatif"),)
    panels = (Panel("pools", 60, "What if", "whatif-pool"),)
