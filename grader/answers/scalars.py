from grader.answers.reading import unwrapped

__all__ = ["unwrapped"]
