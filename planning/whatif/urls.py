from django.urls import path

from planning.whatif import api, views

urlpatterns = [
    path("what-if/", views.trial_list, name="whatif"),
    path("what-if/new/", views.new_trial, name="whatif-new"),
    path("what-if/pools/<int:pk>/", views.pool_panel, name="whatif-pool"),
    path("what-if/<int:pk>/", views.trial_detail, name="trial"),
    path("what-if/<int:pk>/archive/", views.archive, name="trial-archive"),
]
api_urlpatterns = [
    path("pools/<path:name>/whatif/", api.PoolWhatIf.as_view(), name="api-whatif"),
    path("trials/", api.Trials.as_view(), name="api-trials"),
    path("trials/<int:pk>/", api.TrialDetail.as_view(), name="api-trial"),
]
