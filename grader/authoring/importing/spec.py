"""Writes the exercise file."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import yaml

from grader.authoring.importing.model import Answer, Assignment, Code, Manual, Omission, Prose
from grader.authoring.importing.questions import Question

_HEADING = re.compile(r"\A#+ +(.+?)[ #]*(\n+|\Z)")
_DRAWS = re.compile(r"\bplt\.|\.plot\b|\bsns\.|\.hist\(|\.scatter\(")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def reference_path(name: str) -> str:
    return f"solutions/{name}.py"


def tests_path(name: str, question: Question) -> str:
    return f"tests/{name}/test_{question.name}.py"


def spec_keys(
    name: str, assignment: Assignment, questions: Sequence[Question], prose: Callable[[str, int], str]
) -> dict[str, Any]:
    by_item = {id(question.item): question for question in questions}
    title, steps = "", dict[str, Any]()
    head: dict[str, Any] = {}
    waiting: list[Prose | Code] = []
    for index, item in enumerate(assignment.items):
        if isinstance(item, Prose):
            text = prose(item.text, item.cell)
            if index < 3 and not (steps or title) and (heading := _HEADING.match(text)):
                title, text = _literal(heading[1].strip("*")), text[heading.end() :]
            if joined := f"{_take_text(waiting, -1)}\n\n{text}".strip():
                waiting.append(Prose(item.cell, joined))
        elif isinstance(item, Code):
            waiting += [item] if item.source.strip() else []
        else:
            question, ask = by_item[id(item)], _literal(_take_text(waiting, -1))
            if not steps:
                head, waiting = {"text": _literal(_take_text(waiting, 0)), "setup": _passages(waiting)}, []
            own = _coding(name, question, item, prose) if isinstance(item, Answer) else _manual(item, prose)
            setup = {"setup": _passages(waiting)} if waiting else {}
            steps[question.name] = {**setup, "ask": ask, **own, "points": _amount(question.points)}
            waiting = []
    title = title or name.replace("_", " ")
    return {"title": title, "files": [], **head, "steps": steps, "closing": _passages(waiting)}


def _take_text(waiting: list[Prose | Code], index: int) -> str:
    """Removes the passage at `index`, if it is text."""
    if waiting and isinstance(item := waiting[index], Prose):
        del waiting[index]
        return item.text
    return ""


def spec_file(keys: dict[str, Any], omissions: Sequence[Omission]) -> str:
    left_out = [f"# - {' '.join(str(omission).split())}\n" for omission in omissions]
    head = "".join(["# Not converted:\n", *left_out]) if left_out else ""
    kept = {key: value for key, value in keys.items() if value}
    return head + yaml.dump(kept, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


def _coding(
    name: str, question: Question, answer: Answer, prose: Callable[[str, int], str]
) -> dict[str, str]:
    explain = {"explain": _literal(prose(answer.explain, answer.cell))} if answer.explain else {}
    starter = _literal(answer.starter) or "..."
    return {"starter": starter, "solution": f"{name}.py", "tests": tests_path(name, question), **explain}


def _manual(manual: Manual, prose: Callable[[str, int], str]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    if manual.starter is not None:
        keys = {"starter": _literal(manual.starter) or "...", "code": _literal(manual.solution) or "..."}
        keys |= {"figure": True} if _DRAWS.search(manual.solution) else {}
    elif manual.solution:
        keys = {"answer": _literal(prose(manual.solution, manual.cell))}
    return keys | {"rubric": _literal(prose(manual.rubric, manual.cell)) or "Compare with the model answer."}


def _passages(items: Sequence[Prose | Code]) -> list[Any]:
    return [{"text": _literal(one.text)} if isinstance(one, Prose) else _literal(one.source) for one in items]


def _literal(text: str) -> str:
    """Jinja must leave it alone, and YAML can show it as a block only if no line ends in a space."""
    text = re.sub(r"(?m)[ \t]+$", "", text).strip("\n")
    text = f"{{% raw %}}{text}{{% endraw %}}" if re.search(r"\{[{%]", text) else text
    return text + "\n" * ("\n" in text or len(text) > 100)


def _amount(points: Fraction) -> int | float | str:
    if points.denominator == 1:
        return int(points)
    return float(points) if 1000 % points.denominator == 0 else str(points)
