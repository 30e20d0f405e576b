"""Held-out scores of the models and of simple rivals. docs/accuracy.md describes the tests."""

from ojskill.evaluation.card import report_card

__all__ = ["report_card"]
