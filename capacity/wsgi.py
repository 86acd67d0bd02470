import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from capacity import home

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "capacity.settings")
application = get_wsgi_application()
get_resolver().check()  # imports every view now, so that the first visitor does not wait for it
gc.freeze()  # a full collection would otherwise walk every loaded library, in the middle of a request
if home.is_demo():
    with home.start_lock():
        pass
