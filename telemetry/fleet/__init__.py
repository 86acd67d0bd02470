"""Sources, hardware, offers, profiles, pools and classes, and the set-up file."""
