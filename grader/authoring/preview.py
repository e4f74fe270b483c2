"""A page with several variants of an exercise, their solutions, and what each mistake would give."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from grader.authoring.shelf import Shelf
from grader.core.errors import GraderError, Place
from grader.core.storage import write
from grader.exercise.variants.model import Variant
from grader.pipeline.checking import check_exercise
from grader.pipeline.patience import patience
from grader.render.language import language_for
from grader.render.pages import render_page
from grader.render.sheet.answers import example
from grader.render.text.prose import Prose
from grader.render.worked import worked_html
from grader.steps.protocol import Step

_DRAWS = 60


@dataclass(frozen=True)
class Preview:
    page: Path
    error: GraderError | None
    warnings: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    """The variants as plain text."""


@dataclass(frozen=True)
class _MistakeRow:
    name: str
    value: Markup
    credit: float
    say: Markup


def write_preview(name: str, variants: int, language: str | None, watching: bool) -> Preview:
    """A broken spec gives a page with the error, so that the open page follows every edit."""
    page = Path("reports", "preview", f"{Path(name).stem}.html").absolute()
    words, shown, warnings, lines, error = language_for("en"), [], list[str](), list[str](), None
    try:
        shelf = Shelf.here()
        path, words = shelf.find(name), shelf.language(language)
        report = check_exercise(path, shelf.course, max(_DRAWS, variants))
        warnings = [f"{flaw.place}: {flaw.cause}" if flaw.place else flaw.cause for flaw in report.warnings]
        with patience(Place(path)):
            for number, variant in enumerate(report.variants[:variants], 1):
                shown.append(_variant_view(prose := Prose(variant, words)))
                lines += [f"--- Variant {number} ---", *_variant_lines(prose)]
    except GraderError as fault:
        error = fault
    context = {
        "name": page.stem,
        "variants": shown,
        "warnings": warnings,
        "error": error,
        "watching": watching,
    }
    html = render_page("authoring/preview.html", words, **context)
    version = hashlib.sha256(html.encode()).hexdigest()[:16]
    write(page, html.replace("</main>", f'</main><i id="version" hidden>{version}</i>'))
    if watching:
        write(page.with_suffix(".js"), f'follow("{version}");\n')
    return Preview(page, error, tuple(warnings), tuple(lines))


def edits(name: str) -> Iterator[None]:
    """Yields whenever a file that the preview may depend on has been saved."""

    def stamps() -> dict[Path, int]:
        patterns = ("*.y*ml", "*.py", "exercises/*", "solutions/*.py", "translations/*")
        found = {}
        for path in (Path(name), *(path for pattern in patterns for path in Path().glob(pattern))):
            try:
                found[path] = path.stat().st_mtime_ns
            except OSError:  # editors save by replacing the file
                continue
        return found

    seen = stamps()
    yield
    while True:
        time.sleep(0.2)
        if (now := stamps()) != seen:
            seen = now
            language_for.cache_clear()
            yield


def _variant_view(prose: Prose) -> dict[str, object]:
    exercise = prose.variant.exercise
    return {
        "title": prose.inline(exercise.title),
        "text": prose.html(exercise.text),
        "conventions": prose.html(exercise.conventions),
        "steps": [_step_view(prose, step) for step in exercise.steps],
    }


def _step_view(prose: Prose, step: Step) -> dict[str, object]:
    variant = prose.variant
    values, digits = step.mistaken(variant), variant.digits_for(step)
    mistakes = [
        _MistakeRow(m.name, prose.value_html(values[m.name], digits), float(m.credit), prose.inline(m.say))
        for m in step.mistakes
        if m.name in values
    ]
    return {
        "name": step.name,
        "points": float(step.points),
        "ask": prose.html(step.ask),
        "worked": worked_html(variant, step, prose.language),
        "mistakes": mistakes,
        "cases": _cases(variant, step),
    }


def _cases(variant: Variant, step: Step) -> dict[str, str]:
    groups = {"examples": step.question(variant).examples}
    groups |= {f"hidden: {group}": tuple(some[:2]) for group, some in step.hidden_cases(variant).items()}
    digits = variant.digits_for(step)
    return {
        name: "\n".join(example(step.name, case, digits)[:2000] for case in some)
        for name, some in groups.items()
        if some
    }


def _variant_lines(prose: Prose) -> Iterator[str]:
    variant = prose.variant
    yield prose.plain(variant.exercise.text) + "\n"
    for step in variant.exercise.steps:
        yield f"{step.name}: {prose.plain(step.ask)}"
        if (answer := step.solution(variant).value) is not None:
            for label, value in {"answer": answer, **step.mistaken(variant)}.items():
                text = prose.value_plain(value, variant.digits_for(step))
                yield f"    {label}: " + ("\n" + text if "\n" in text else text).replace("\n", "\n        ")
    yield ""
