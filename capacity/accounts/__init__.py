"""People, roles, sign-in links and API tokens."""
