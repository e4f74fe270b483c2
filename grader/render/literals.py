from grader.core.literals import WIDTH, Source, assignment, literal, string

__all__ = ["WIDTH", "Source", "assignment", "literal", "string"]
