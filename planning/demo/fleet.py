from datetime import date


def add(today: date) -> None:
    pass
