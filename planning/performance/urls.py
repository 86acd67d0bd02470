from django.urls import path

from planning.performance import api, views
from planning.performance.calculator import views as calculator

urlpatterns = [
    path("curves/", views.curve_list, name="curves"),
    path("curves/<int:pk>/", views.profile_detail, name="profile-curves"),
    path("curves/overlay/", views.overlay_page, name="curve-overlay"),
    path("curves/calculator/", calculator.calculator, name="calculator"),
    path("curves/calculator/config/", calculator.from_config, name="calculator-config"),
]
api_urlpatterns = [
    path("profiles/<path:name>/curves/", api.Curves.as_view(), name="api-curves"),
    path("curves/overlay/", api.Overlay.as_view(), name="api-curve-overlay"),
    path("size/", calculator.Size.as_view(), name="api-size"),
]
