from grader.core.decimals import EXACT_DIGITS, Digits, exactly, rounded

__all__ = ["EXACT_DIGITS", "Digits", "exactly", "rounded"]
