from django.urls import path

from telemetry.prometheus import views

urlpatterns = [path("sources/", views.sources, name="sources")]
