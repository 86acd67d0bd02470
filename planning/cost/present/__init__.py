"""Costs as sections."""

from planning.cost.present.budget import budget_section
from planning.cost.present.commitment import commitments_section
from planning.cost.present.compare import comparison_section
from planning.cost.present.placement import triggers_section
from planning.cost.present.spend import spend_section

__all__ = ["budget_section", "commitments_section", "comparison_section", "spend_section", "triggers_section"]
