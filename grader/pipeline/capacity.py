"""Moved to core."""

from grader.core.capacity import process_count

__all__ = ["process_count"]
