from grader.core.strict_yaml import Items, Keys, Scalar, line_of, load

__all__ = ["Items", "Keys", "Scalar", "line_of", "load"]
