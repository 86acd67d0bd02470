from django.urls import path

from planning.calibration import api, views

urlpatterns = [
    path("curves/<int:pk>/predict/", views.predict, name="profile-predict"),
    path("curves/<int:pk>/model/", views.model, name="profile-model"),
    path("curves/<int:pk>/production/", views.production, name="profile-production"),
]
api_urlpatterns = [
    path("profiles/<path:name>/prediction/", api.Prediction.as_view(), name="api-prediction"),
    path("profiles/<path:name>/model/", api.Model.as_view(), name="api-model"),
    path("profiles/<path:name>/production/", api.Production.as_view(), name="api-production"),
]
