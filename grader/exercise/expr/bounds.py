from grader.exercise.topics.registry import checked

__all__ = ["checked"]
