"""The pipeline files and shell scripts in `templates/`."""

import json
import textwrap
from pathlib import Path

import jinja2


def script(name: str, **values: str) -> str:
    # Jinja's usual braces are GitHub's too.
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        variable_start_string="<%=",
        variable_end_string="%>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<%#",
        comment_end_string="%>",
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    environment.globals["commands"] = lambda part, spaces: textwrap.indent(script(part), " " * spaces).strip()
    return environment.get_template(name).render(values)
