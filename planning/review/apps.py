from capacity.parts import MenuItem, Part, Schedule


class ReviewConfig(Part):
    default = True
    name = "planning.review"
    menu = (MenuItem("Decide", 60, "Reviews", "reviews"),)
    schedules = (Schedule("planning.review.drafting.draft_due", 3600, "Draft the monthly review", lock="review"),)
