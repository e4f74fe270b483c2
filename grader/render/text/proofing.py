"""Faults in an exercise's typesetting that an author would otherwise find on a student's sheet."""

from collections.abc import Iterable, Iterator

from grader.core.errors import Place
from grader.exercise.spec.model import RubricStep, ValueStep
from grader.exercise.variants.model import Variant
from grader.render.language import Language
from grader.render.math import atoms, boxes
from grader.render.text.document import Node
from grader.render.text.prose import Prose
from grader.render.worked import worked


def typesetting_faults(variant: Variant, language: Language) -> list[tuple[Place, str]]:
    """LaTeX that pages and PDFs would show as it was typed. Raises SpecError for a text that fails."""
    prose, exercise = Prose(variant, language), variant.exercise
    texts = [exercise.title, exercise.text, exercise.conventions]
    for step in exercise.steps:
        texts += [step.ask, step.rubric if isinstance(step, RubricStep) else None]
        mistakes = step.mistakes if isinstance(step, ValueStep) else ()
        texts += [m.say for m in mistakes if m.when is None or m.when.evaluate(variant.values)]
    parts = [(text.place, prose.blocks(text)) for text in texts if text]
    parts += [(step.place, worked(prose, step)) for step in exercise.steps]
    return list(dict.fromkeys((place, fault) for place, blocks in parts for fault in _faults(blocks)))


def _faults(nodes: Iterable[Node]) -> Iterator[str]:
    for node in nodes:
        if node.kind in ("math", "display"):
            unknown = [
                box.text for box in boxes.parse(atoms.split(node.text)[0]).walk() if box.kind == "unknown"
            ]
            if unknown:
                yield f"this LaTeX cannot be typeset: {' … '.join(unknown)[:100]}"
        yield from _faults(node.children)
