# Checks the form of each answer and tries the examples. It knows no answer.
# This text is copied into every sheet: standard library only, Python 3.8 and later.
from __future__ import annotations

import ast
import json
import re
import sys
from typing import Any

DECIMAL = r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+−]?\d{1,3})?"
NUMBER = rf"{DECIMAL}( ?/ ?(?=[-+−0.,]*[1-9]){DECIMAL})? ?%?"
RANK = "([2-9tjqkabd]|10|seven|eight|nine|ten|jack|queen|king|ace|sieben|acht|neun|zehn|bube|dame|könig|ass)"
SUIT = "([♣♠♥♦cshd]|clubs?|spades?|hearts?|diamonds?|kreuz|pik|herz|karo)"
TRUTHS = ("true", "false", "yes", "no", "wahr", "falsch", "ja", "nein")
LISTS, SETS = (list, tuple), (set, frozenset)


def plain(value: Any) -> Any:
    """NumPy, pandas, SymPy, Fraction and Decimal values in built-in types."""
    if hasattr(value, "to_dict"):
        value = value.to_dict("index") if hasattr(value, "columns") else value.to_dict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (*LISTS, range, type({}.keys()), type({}.values()))):
        return (tuple if isinstance(value, tuple) else list)(map(plain, value))
    return float(value) if hasattr(value, "__float__") and not isinstance(value, (int, str)) else value


def folded(label: Any) -> str:
    return " ".join(str(label).split()).casefold()


def is_blank(value: Any) -> bool:
    if isinstance(value, (dict, *LISTS, *SETS)):
        return any(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or value is ... or (isinstance(value, str) and not value.strip(" \n."))


def fits(value: Any, shape: dict[str, Any]) -> bool:
    kind, keys = shape["kind"], shape.get("keys", ())
    if "item" not in shape:
        return is_one(value[0] if type(value) is list and len(value) == 1 else value, shape)
    if isinstance(value, dict):
        named = all(any(folded(key) in map(folded, forms) for key in value) for forms in keys)
        numbered = kind != "mapping" and list(value) == list(range(len(value)))
        whole = len(value) == len(keys) and (named or numbered) if keys else numbered or kind == "mapping"
        return whole and not (kind == "set" and value) and all(fits(x, shape["item"]) for x in value.values())
    whole = isinstance(value, LISTS + SETS if kind == "set" else LISTS) and kind != "mapping"
    return whole and len(keys) in (0, len(value)) and all(fits(item, shape["item"]) for item in value)


def is_one(value: Any, shape: dict[str, Any]) -> bool:
    kind = shape["kind"]
    if kind in ("number", "count") and not isinstance(value, str):
        finite = type(value) in (int, float) and abs(value) < float("inf")
        return finite and (kind == "number" or abs(value - round(value)) < 1e-9)
    if kind in ("number", "count"):
        return bool(re.fullmatch(NUMBER, folded(value)))
    if kind == "card":
        text = "".join(map(str, value)) if isinstance(value, LISTS) else str(value)
        return bool(
            re.fullmatch(f"{RANK}{SUIT}|{SUIT}{RANK}", re.sub(r" of |[ \ufe0e\ufe0f]", "", folded(text)))
        )
    if kind == "bool" or "options" in shape:
        return folded(value) in map(folded, shape.get("options", TRUTHS))
    return kind == "any" or isinstance(value, str if kind == "text" else (str, int))


def same(got: Any, wanted: Any, digits: int) -> bool:
    if isinstance(wanted, dict):
        alike = isinstance(got, dict) and got.keys() == wanted.keys()
        return alike and all(same(got[key], wanted[key], digits) for key in wanted)
    if isinstance(wanted, LISTS):
        alike = isinstance(got, LISTS) and len(got) == len(wanted)
        return alike and all(same(got[n], item, digits) for n, item in enumerate(wanted))
    if type(wanted) in (int, float) and type(got) in (int, float) and abs(wanted) < float("inf"):
        if type(wanted) is int or not wanted:
            return bool(abs(got - wanted) <= 1e-12 * max(1, abs(wanted)))
        unit = 10.0 ** (int(f"{wanted:.14e}".split("e")[1]) - digits + 1)
        return bool(
            abs(got - wanted) <= unit * 0.500001 or abs(got - int(wanted / unit) * unit) <= unit * 1e-6
        )
    if isinstance(wanted, str):
        return folded(got) == folded(wanted)
    return isinstance(got, bool) == isinstance(wanted, bool) and bool(got == wanted)


def said(message: str, **parts: Any) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: str(parts.get(found[1], found[0])), message)


def problem(step: dict[str, Any], value: Any, say: dict[str, str]) -> str:
    """What is amiss with `value` as the answer to `step`, or nothing."""
    kind = step["shape"]["kind"]
    if kind == "function" and callable(value):
        return failed_example(step, value, say)
    value = plain(value)
    if is_blank(value):
        return say["blank"]
    if kind != "function" and fits(value, step["shape"]):
        return ""
    comma = type(value) is tuple and len(value) == 2 and kind in ("number", "count")
    return say["comma"] if comma else said(say["kind"], kind=step["expected"])


def failed_example(step: dict[str, Any], function: Any, say: dict[str, str]) -> str:
    for arguments, result in step["examples"]:
        got = plain(function(*ast.literal_eval(arguments)))
        if got is None or got is ...:
            return say["no_result"]
        if not same(got, ast.literal_eval(result), step["digits"]):
            call = step["name"] + re.sub(r",\)$", ")", arguments)
            return said(say["example"], call=call, got=repr(got)[:200], wanted=result)
    code, empty = getattr(function, "__code__", None), (lambda: None).__code__
    return (
        say["no_result"]
        if code and (code.co_code, code.co_consts) == (empty.co_code, empty.co_consts)
        else ""
    )


def summary(problems: dict[str, str], say: dict[str, str]) -> str:
    lines = [f"[!!] {name}: {found}" if found else f"[ok] {name}" for name, found in problems.items()]
    amiss = sum(map(bool, problems.values()))
    return "\n".join([*lines, said(say["amiss" if amiss else "fine"], count=amiss, total=len(lines))])


def report(questions: str, answers: dict[str, Any]) -> bool:
    sheet = json.loads(questions)
    say, problems = sheet["say"], {}
    for step in sheet["steps"]:
        name = step["name"]
        try:
            problems[name] = problem(step, answers[name], say) if name in answers else say["undefined"]
        except (Exception, SystemExit) as error:
            problems[name] = said(say["error"], error=f"{type(error).__name__}: {error}")
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(summary(problems, say).encode(encoding, "replace").decode(encoding))
    return not any(problems.values())
