from capacity.parts import Panel, Part, Schedule


class CalibrationConfig(Part):
    default = True
    name = "planning.calibration"
    panels = (
        Panel("profiles", 20, "The model", "profile-model"),
        Panel("profiles", 30, "Against production", "profile-production"),
    )
    schedules = (Schedule("planning.calibration.fits.fit_all", 900, "Fit models to new load tests", "fits"),)
