from grader.render.text.notation import Notation, is_matrix

__all__ = ["Notation", "is_matrix"]
