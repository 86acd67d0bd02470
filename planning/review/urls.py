from django.urls import path

from planning.review import api, views

urlpatterns = [
    path("reviews/", views.review_list, name="reviews"),
    path("reviews/<str:month>/", views.review_page, name="review"),
    path("reviews/<str:month>/edit/", views.edit, name="review-edit"),
    path("reviews/<str:month>/approve/", views.approve, name="review-approve"),
    path("reviews/<str:month>/report.pdf", views.pdf, name="review-pdf"),
    path("reviews/<str:month>/actions/add/", views.add_action, name="action-add"),
    path("actions/<int:pk>/done/", views.action_done, name="action-done"),
    path("decisions/<int:pk>/<slug:status>/", views.decide, name="decide"),
]
api_urlpatterns = [path("reviews/", api.Reviews.as_view(), name="api-reviews")]
