import gc
import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from capacity import home

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "capacity.settings")
application = get_wsgi_application()
# Every view, the queue and the simulator's compiler are imported now, so that no visitor waits for them.
get_resolver().check()
for name in ("capacity.jobs.celery", "numba"):
    import_module(name)
gc.freeze()  # a full collection would otherwise walk every loaded library, in the middle of a request
if home.is_demo():
    with home.start_lock():
        pass
