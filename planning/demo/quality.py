"""Evaluation scores and quality floors. The int8 release is good enough for summaries, and not for chat."""

import io
from datetime import date

from telemetry.fleet.setup_file import apply
from telemetry.imports.importing import import_now
from telemetry.readers.document import Document

SCORES = """profile,task,metric,score,stderr,samples
llama-8b-h100,support-answers,accuracy,0.842,0.0082,2000
llama-8b-l40s,support-answers,accuracy,0.838,0.0082,2000
llama-8b-xeon,support-answers,accuracy,0.801,0.0089,2000
llama-8b-h100,summaries,faithfulness,0.913,0.0089,1000
llama-8b-l40s,summaries,faithfulness,0.909,0.0091,1000
llama-8b-xeon,summaries,faithfulness,0.902,0.0094,1000
qwen-32b-h100,code-review,pass_rate,0.714,0.0160,800
"""
FLOORS = """classes:
  - {name: chat, quality_floor: support-answers >= 0.82}
  - {name: coding, quality_floor: code-review >= 0.65}
  - {name: nightly-summaries, quality_floor: summaries >= 0.88}
"""


def add(today: date) -> None:
    import_now([Document("evaluations.csv", io.BytesIO(SCORES.encode()))], {}, title="evaluations.csv", by="the demo")
    apply("The demo", FLOORS)
