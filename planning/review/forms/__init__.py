"""The forms, which check what the pages and the API are sent."""
