from django.urls import path

from planning.overview import views

urlpatterns = [
    path("", views.overview, name="overview"),
    path("start/demand/", views.state_demand, name="state-demand"),
]
