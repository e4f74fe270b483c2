"""HTML pages from templates. A page is one file that needs no network."""

import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from grader.render.language import Language

_TEMPLATES = Path(__file__).with_name("templates")


def render_page(template: str, language: Language, /, **context: object) -> str:
    """Templates extend `base.html` and see `language`, `say`, `note`, `number` and `stylesheet`.

    `name.html` lies in this package's `templates` folder, `package/name.html` in that package's.
    """
    helpers = {"language": language, "say": language.say, "note": language.note, "number": language.number}
    return _environment().get_template(template).render({**helpers, **context})


@cache
def stylesheet(name: str) -> Markup:
    """A CSS file among the templates, without comments and indentation."""
    css = re.sub(r"(?s)/\*.*?\*/", "", _source(name))
    return Markup(re.sub(r"\s*\n\s*", " ", css).strip())


def _source(name: str) -> str:
    path = _TEMPLATES / name
    if not path.is_file():
        package, _, rest = name.partition("/")
        path = _TEMPLATES.parents[1] / package / "templates" / rest
    if not path.is_file():
        raise jinja2.TemplateNotFound(name)
    return path.read_text("utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals["stylesheet"] = stylesheet
    return environment
