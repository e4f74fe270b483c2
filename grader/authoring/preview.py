"""A page with several variants of an exercise, their solutions, and what each mistake would give."""

import hashlib
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

from markupsafe import Markup

from grader.authoring.catalogue import Catalogue
from grader.core.errors import GraderError, Place
from grader.core.storage import write
from grader.exercise.variants.model import Variant
from grader.pipeline.checking import check_exercise
from grader.pipeline.time_limit import time_limit
from grader.render.language import language_for
from grader.render.pages import render_page
from grader.render.sheet.answers import example
from grader.render.text.prose import Prose
from grader.render.worked import asked, worked_html
from grader.render.writers import html, plain
from grader.steps.protocol import Step

_DRAWS = 60
_SILENCE_SECONDS = 3
"""After so long without a sign, the page takes the command for killed."""


@dataclass(frozen=True)
class Preview:
    page: Path
    version: str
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
        catalogue = Catalogue.here()
        path, words = catalogue.find(name), catalogue.language(language)
        report = check_exercise(path, catalogue.course, max(_DRAWS, variants))
        warnings = [f"{flaw.place}: {flaw.cause}" if flaw.place else flaw.cause for flaw in report.warnings]
        with time_limit(Place(path)):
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
    markup = render_page("authoring/preview.html", words, **context)
    version = hashlib.sha256(markup.encode()).hexdigest()[:16]
    write(page, markup.replace("</main>", f'</main><i id="version" hidden>{version}</i>'))
    return Preview(page, version, error, tuple(warnings), tuple(lines))


def follow_edits(name: str, variants: int, language: str | None) -> Generator[Preview, None, None]:
    """A preview after each edit. A script beside the page tells it the version, and that this runs."""
    seen = _stamps(name)
    preview, stopped = write_preview(name, variants, language, watching=True), Event()

    def announce(seconds: float) -> None:
        until = round((time.time() + seconds) * 1000)
        write(preview.page.with_suffix(".js"), f'follow("{preview.version}", {until});\n')

    def keep_announcing() -> None:
        while not stopped.wait(0.3):
            announce(_SILENCE_SECONDS)

    announce(_SILENCE_SECONDS)
    (announcer := Thread(target=keep_announcing, daemon=True)).start()
    try:
        while True:
            yield preview
            while (now := _stamps(name)) == seen:
                time.sleep(0.2)
            seen = now
            language_for.cache_clear()
            preview = write_preview(name, variants, language, watching=True)
    finally:
        stopped.set()
        announcer.join()
        announce(-1)


def _stamps(name: str) -> dict[Path, int]:
    """When each file that the preview may depend on was saved."""
    patterns = ("*.y*ml", "*.py", "exercises/**/*", "solutions/*.py", "translations/*")
    stamps = {}
    for path in (Path(name), *(path for pattern in patterns for path in Path().glob(pattern))):
        with suppress(OSError):  # editors save by replacing the file
            stamps[path] = path.stat().st_mtime_ns
    return stamps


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
        "ask": Markup(html.write(asked(prose, step))),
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
        yield f"{step.name}: {plain.write(asked(prose, step))}"
        if (answer := step.solution(variant).value) is not None:
            for label, value in {"answer": answer, **step.mistaken(variant)}.items():
                text = prose.value_plain(value, variant.digits_for(step))
                yield f"    {label}: " + ("\n" + text if "\n" in text else text).replace("\n", "\n        ")
    yield ""
