from capacity.parts import Part


class WhatIfConfig(Part):
    default = True
    name = "planning.whatif"
