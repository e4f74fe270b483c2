import json
import subprocess
import sys

import jinja2
import pytest

from grader.core.errors import Place, SpecError
from grader.exercise.spec import text_bounds
from grader.exercise.spec.text import Text

DOUBLED = "{%% set n = namespace(v=%s) %%}{%% for _ in 'x' * 60 %%}{%% set n.v = %s %%}{%% endfor %%}%s"
RUNAWAYS = [
    "{{ 'a' | center(3000000000) }}",
    "{% filter center(width=3000000000) %}a{% endfilter %}",
    "{{ ['a'] | map('center', 3000000000) | first }}",
    "{{ 'a'.ljust(3000000000) }}",
    "{{ ('a' | attr('zfill'))(3000000000) }}",
    "{{ 'a\nb' | indent(3000000000) }}",
    "{{ (1).to_bytes(3000000000, 'big') }}",
    "{{ '%3000000000d' | format(1) }}",
    "{{ '%*d' | format(2000000000, 1) }}",
    "{{ '{:3000000000}'.format(1) }}",
    "{{ '{:{}}'.format(1, 3000000000) }}",
    "{{ '%3000000000d' is even }}",
    "{{ [1] | batch(3000000000, 0) | list }}",
    "{{ [1] | slice(3000000000) | list }}",
    "{{ 1.5 | round(3000000000, 'ceil') }}",
    "{{ ('a' * 99999).replace('a', 'b' * 99999) }}",
    "{{ ('a' * 99999) | join('b' * 99999) }}",
    "{{ ([[1]] * 99999) | sum(start=[]) }}",
    "{% set s = 'a' * 99999 %}{% for a in s %}{% for b in s %}{% endfor %}{% endfor %}",
    "{% for a in 'a' * 99999 %}" + "b" * 50_000 + "{% endfor %}",
    "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}",
    DOUBLED % ("'a'", "n.v ~ n.v", ""),
    DOUBLED % ("'a'", "n.v + n.v", ""),
    DOUBLED % ("[]", "[n.v, n.v]", "{{ n.v | string }}"),
    DOUBLED % ("()", "{'a': n.v, 'b': n.v}", "{{ n.v }}"),
    "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
]
UNDER_A_CAP = """
import json, resource, sys
from grader.core.errors import Place, SpecError
from grader.exercise.spec.text import Text
resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for source in json.load(sys.stdin):
    try:
        print("filled in", len(Text({"": source}, Place("a.yaml", 3), {}).expand("en", {})))
    except SpecError as error:
        print(type(error.__context__).__name__, error.place.line)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_a_runaway_text_is_refused_before_memory_runs_out():
    command = [sys.executable, "-c", UNDER_A_CAP]
    lines = subprocess.check_output(command, input=json.dumps(RUNAWAYS), text=True).splitlines()
    refusals = {f"{name}Error 3" for name in ("Overflow", "Value", "Type", "Recursion")}
    assert [(s[:80], line) for s, line in zip(RUNAWAYS, lines, strict=True) if line not in refusals] == []


def test_time_is_bounded_too(monkeypatch):
    monkeypatch.setattr(text_bounds, "MAX_SECONDS", -1)
    with pytest.raises(SpecError, match="seconds"):
        Text({"": "{% for a in 'ab' %}{% endfor %}"}, Place("a.yaml"), {}).expand("en", {})


@pytest.mark.parametrize(
    "source",
    [
        "{{ 'ab' | center(8) }}{{ '%.2f in 2024' | format(1.5) }}{{ '{:,}: {}'.format(10 ** 9, 'a') }}",
        "{{ [3, 2000000] | select('gt', 1000000) | join(', ') }}{{ {'a': 1}.get('b', 10 ** 9) }}",
        "{% for a, b in [(1, 2), (3, 4)] if a is odd %}{{ loop.index }}{{ 'x y'.split()[1:] }}{% endfor %}",
        "{% set n = namespace(v=0) %}{% for a in 'abc' %}{% set n.v = n.v + 1 %}{% endfor %}{{ n.v ~ 'x' }}",
        "{% macro m(a) %}<{{ a | upper }}>{% endmacro %}{{ m('a') }}{{ ['b'] | map('upper') | first }}",
    ],
)
def test_ordinary_texts_come_out_as_in_plain_jinja(source):
    parts = Text({"": source}, Place("a.yaml"), {}).expand("en", {})
    assert "".join(str(getattr(part, "value", part)) for part in parts) == jinja2.Template(source).render()
