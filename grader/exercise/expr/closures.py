from grader.exercise.expr.evaluation import BARE_WORDS, Watcher

__all__ = ["BARE_WORDS", "Watcher"]
