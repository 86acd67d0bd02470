"""Background work. A job is a leased row; Celery only carries its id."""
