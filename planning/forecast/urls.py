from django.urls import path

from planning.forecast import api, views

urlpatterns = [
    path("plan/", views.plan_page, name="plan"),
    path("plan/pools/<int:pk>/", views.pool_page, name="pool-plan"),
    path("plan/refreshed/<int:pk>/", views.refreshed, name="plan-refreshed"),
]
api_urlpatterns = [path("plan/", api.PlanView.as_view(), name="api-plan")]
