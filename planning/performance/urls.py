from django.urls import path

from planning.performance import api, views

urlpatterns = [
    path("curves/", views.curve_list, name="curves"),
    path("curves/<int:pk>/", views.profile_detail, name="profile-curves"),
]
api_urlpatterns = [path("profiles/<path:name>/curves/", api.Curves.as_view(), name="api-curves")]
