from grader.render.text.proofing import typesetting_faults

__all__ = ["typesetting_faults"]
