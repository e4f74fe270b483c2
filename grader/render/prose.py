from grader.render.text.prose import Prose

__all__ = ["Prose"]
