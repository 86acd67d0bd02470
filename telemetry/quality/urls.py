from django.urls import path

from telemetry.quality import api, views

urlpatterns = [
    path("classes/quality/", views.quality, name="quality"),
    path("classes/quality/score/", views.enter_score, name="quality-score"),
    path("classes/quality/releases/", views.releases, name="quality-releases"),
    path("classes/quality/<int:pk>/", views.profile_panel, name="profile-quality"),
]
api_urlpatterns = [
    path("quality/", api.QualityView.as_view(), name="api-quality"),
    path("quality/comparison/", api.ComparisonView.as_view(), name="api-quality-comparison"),
]
