from django.urls import path

from planning.cost import api, views

urlpatterns = [
    path("cost/", views.cost_page, name="cost"),
    path("cost/classes/<int:pk>/", views.compare_page, name="compare"),
]
api_urlpatterns = [path("classes/<path:name>/compare/", api.CompareView.as_view(), name="api-compare")]
