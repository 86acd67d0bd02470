"""Evaluation results, and which release each pool ran."""
