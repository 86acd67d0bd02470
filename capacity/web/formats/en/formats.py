"""How templates write dates, to match capacity.display.units."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i"
