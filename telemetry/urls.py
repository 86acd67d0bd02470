from django.urls import path

from telemetry.imports import api as imports_api
from telemetry.imports import views as imports
from telemetry.traffic import api as traffic_api
from telemetry.traffic import views as traffic

urlpatterns = [
    path("classes/", traffic.class_list, name="classes"),
    path("classes/<int:pk>/", traffic.class_detail, name="class"),
    path("imports/", imports.imports, name="imports"),
]
api_urlpatterns = [
    path("summary/", traffic_api.SummaryView.as_view(), name="api-summary"),
    path("imports/", imports_api.Imports.as_view(), name="api-imports"),
]
