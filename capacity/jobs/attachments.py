"""Files that travel with a job, in pieces, so that neither side holds one whole in memory."""

import tempfile
from collections.abc import Sequence
from typing import IO

from capacity.jobs.models import Attachment, Job

PIECE_BYTES = 4 * 2**20


def attach(job: Job, files: Sequence[IO[bytes]]) -> None:
    """Call it in the transaction that creates the job, so that no worker sees half of them."""
    for number, file in enumerate(files):
        file.seek(0)
        while piece := file.read(PIECE_BYTES):
            Attachment.objects.create(job=job, file_number=number, data=piece)


def attached(job: Job, number: int) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    for pk in job.attachments.filter(file_number=number).order_by("pk").values_list("pk", flat=True):
        file.write(Attachment.objects.get(pk=pk).data)
    file.seek(0)
    return file
