from capacity.parts import MenuItem, Panel, Part, Schedule


class PrometheusConfig(Part):
    default = True
    name = "telemetry.prometheus"
    menu = (MenuItem("Set-up", 15, "Sources", "sources"),)
    panels = (
        Panel("sources", 10, "what was read", "source-panel"),
        Panel("pools", 40, "desired against running", "running-panel"),
        Panel("classes", 90, "what its metrics show", "class-metrics-panel"),
    )
    checkups = ("telemetry.prometheus.status.checkups",)
    schedules = (Schedule("telemetry.prometheus.sync.scheduled_job", 300, "Sync sources", lock="sync"),)
