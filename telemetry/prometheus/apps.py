from capacity.parts import MenuItem, Part, Schedule


class PrometheusConfig(Part):
    default = True
    name = "telemetry.prometheus"
    menu = (MenuItem("Set-up", 15, "Sources", "sources"),)
    schedules = (Schedule("telemetry.prometheus.sync.scheduled_job", 300, "Sync sources", lock="sync"),)
