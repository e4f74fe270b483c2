"""Renamed."""

from grader.pipeline.time_limit import time_limit as patience

__all__ = ["patience"]
