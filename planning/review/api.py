from typing import Any

from rest_framework import generics, serializers

from capacity.results import plain
from planning.review import present
from planning.review.models import Review


class ReviewSerializer(serializers.Serializer):
    month = serializers.CharField()
    status = serializers.CharField()

    def to_representation(self, instance: Review) -> Any:
        return plain(present.as_json(instance))


class Reviews(generics.ListAPIView):
    """Monthly reviews, newest first."""

    queryset = Review.objects.order_by("-month")
    serializer_class = ReviewSerializer
