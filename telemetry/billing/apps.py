from capacity.parts import Part


class BillingConfig(Part):
    default = True
    name = "telemetry.billing"
