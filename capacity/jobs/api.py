from django.db.models import QuerySet
from rest_framework import generics, serializers

from capacity.accounts.models import Scope
from capacity.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "title", "status", "progress", "step", "result", "error", "created_at", "finished_at"]


class JobDetail(generics.RetrieveAPIView):
    """A job's progress, and its result once it is done. An ingest token sees imports only."""

    serializer_class = JobSerializer
    accepts_ingest = ("GET",)

    def get_queryset(self) -> QuerySet[Job]:
        if getattr(self.request.auth, "scope", None) == Scope.INGEST:
            return Job.objects.filter(lock="import")
        return Job.objects.all()
