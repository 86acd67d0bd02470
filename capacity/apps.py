from capacity.parts import MenuItem, Part


class CapacityConfig(Part):
    default = True
    name = "capacity"
    menu = (
        MenuItem("Installation", 10, "Jobs", "jobs"),
        MenuItem("Installation", 20, "People", "people", role="admin"),
        MenuItem("Installation", 30, "API tokens", "tokens", role="admin"),
    )
