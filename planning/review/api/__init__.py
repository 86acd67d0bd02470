"""The REST API. It checks what it is sent with the forms of the pages, and calls the same functions."""
