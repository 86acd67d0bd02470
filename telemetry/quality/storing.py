from dataclasses import replace

from capacity.results import plain
from telemetry.imports.batch import Batch, FileResult
from telemetry.imports.kinds import store
from telemetry.models import Upload
from telemetry.quality.models import StoredScore
from telemetry.quality.standing import scores_of
from telemetry.readers.records import QualityResults


@store.register
def _quality(parsed: QualityResults, upload: Upload, batch: Batch, result: FileResult) -> None:
    profiles = batch.profiles(result, [score.profile or "" for score in parsed.scores])
    known = {(pk, s.name): s for pk, scores in scores_of(profiles.values(), batch.pending).items() for s in scores}
    rows = []
    for named in parsed.scores:
        profile, score = profiles[named.profile or ""], replace(named, profile=None)
        before = known.get((profile.pk, score.name))
        result.added += before is None
        result.skipped += before == score
        result.replaced += before not in (None, score)
        known[profile.pk, score.name] = score
        rows.append(StoredScore(upload=upload, profile=profile, values=plain(score)))
    StoredScore.objects.bulk_create(rows)
