import gc
import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from capacity import home

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "capacity.settings")
application = get_wsgi_application()
# Every view, and the queue, are imported now, so that the first visitor does not wait for them.
get_resolver().check()
import_module("capacity.jobs.celery")
gc.freeze()  # a full collection would otherwise walk every loaded library, in the middle of a request
if home.is_demo():
    with home.start_lock():
        pass
