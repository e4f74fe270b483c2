# Checks the form of each answer and tries the examples. It knows no answer.
# This text is copied into every sheet: standard library only, Python 3.8 and later.
from __future__ import annotations

import ast
import json
import re
import sys
from typing import Any

NUMBER = re.compile(
    r"\s*[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+−]?\d+)?\s*(/\s*[-+−]?\d*[.,]?\d*[1-9]\d*\s*|%\s*)?", re.I
)
SUIT = re.compile(
    r"[♣♠♥♦♧♤♡♢]|club|spade|heart|diamond|kreuz|pik|herz|karo|^[cshd]\s*\w\w?$|^\w\w?\s*[cshd]$"
)
COLLECTIONS = (list, tuple, set, frozenset)


def plain(value: Any) -> Any:
    """NumPy, pandas, SymPy, Fraction and Decimal values in built-in types."""
    if hasattr(value, "to_dict"):
        value = value.to_dict("index") if hasattr(value, "columns") else value.to_dict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (*COLLECTIONS, range, type({}.keys()), type({}.values()))):
        items = [plain(item) for item in value]
        return (
            set(value)
            if isinstance(value, (set, frozenset))
            else tuple(items)
            if type(value) is tuple
            else items
        )
    return float(value) if hasattr(value, "__float__") and not isinstance(value, (int, str)) else value


def folded(label: Any) -> str:
    return " ".join(str(label).split()).casefold()


def is_blank(value: Any) -> bool:
    if isinstance(value, (dict, *COLLECTIONS)):
        return any(map(is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or value is ... or (isinstance(value, str) and value.strip() in ("", "..."))


def fits(value: Any, shape: dict[str, Any]) -> bool:
    kind, item, keys = shape["kind"], shape.get("item", {}), shape.get("keys")
    if item and isinstance(value, dict) and keys:
        named = all(any(folded(key) in map(folded, forms) for key in value) for forms in keys)
        return named and len(value) == len(keys) and all(fits(x, item) for x in value.values())
    if item and isinstance(value, COLLECTIONS):
        ordered = kind == "set" or isinstance(value, (list, tuple))
        return ordered and (not keys or len(value) == len(keys)) and all(fits(x, item) for x in value)
    if item:
        return bool(value == {} and not keys)
    if isinstance(value, list) and len(value) == 1 and kind != "any":
        return fits(value[0], shape)
    if kind in ("number", "count"):
        return (
            bool(NUMBER.fullmatch(value))
            if isinstance(value, str)
            else type(value) in (int, float) and value == value
        )
    if kind == "bool":
        return folded(value) in ("true", "false", "yes", "no", "wahr", "falsch", "ja", "nein")
    if kind == "card":
        return bool(
            SUIT.search(folded(" ".join(map(str, value)) if isinstance(value, (list, tuple)) else value))
        )
    if "options" in shape:
        return folded(value) in map(folded, shape["options"])
    return kind == "any" or isinstance(value, str if kind == "text" else (str, int))


def same(got: Any, wanted: Any, digits: int) -> bool:
    if isinstance(wanted, dict):
        return (
            isinstance(got, dict)
            and got.keys() == wanted.keys()
            and all(same(got[k], wanted[k], digits) for k in got)
        )
    if isinstance(wanted, (list, tuple)):
        alike = isinstance(got, (list, tuple)) and len(got) == len(wanted)
        return alike and all(same(got[n], item, digits) for n, item in enumerate(wanted))
    if type(wanted) is float and type(got) in (int, float) and got != wanted and abs(wanted) < float("inf"):
        unit = 10.0 ** (int(f"{wanted:.14e}".split("e")[1]) - digits + 1) if wanted else 2e-12
        return bool(
            abs(got - wanted) <= unit * 0.500001 or abs(got - int(wanted / unit) * unit) <= unit * 1e-6
        )
    if isinstance(wanted, str):
        return folded(got) == folded(wanted)
    return bool(
        isinstance(got, bool) == isinstance(wanted, bool)
        and (set(got) if type(wanted) is set else got) == wanted
    )


def problem(step: dict[str, Any], value: Any, say: dict[str, str]) -> str:
    """What is amiss with `value` as the answer to `step`, or nothing."""
    if step["shape"]["kind"] != "function":
        value = plain(value)
        if is_blank(value):
            return say["blank"]
        comma = type(value) is tuple and len(value) == 2 and step["shape"]["kind"] in ("number", "count")
        return (
            ""
            if fits(value, step["shape"])
            else say["comma" if comma else "kind"].format(kind=step["expected"])
        )
    if not callable(value):
        return say["blank"] if is_blank(value) else say["kind"].format(kind=step["expected"])
    for arguments, result in step["examples"]:
        got = plain(value(*ast.literal_eval(arguments)))
        if is_blank(got):
            return say["no_result"]
        if not same(got, ast.literal_eval(result), step["digits"]):
            call = step["name"] + re.sub(r",\)$", ")", arguments)
            return say["example"].format(call=call, got=repr(got)[:200], wanted=result)
    stub = (lambda: None).__code__.co_code
    code = getattr(value, "__code__", None)
    return say["no_result"] if code and code.co_code == stub and set(code.co_consts) <= {None, ...} else ""


def report(questions: str, answers: dict[str, Any]) -> None:
    sheet = json.loads(questions)
    say, lines, amiss = sheet["say"], [], 0
    for step in sheet["steps"]:
        try:
            found = problem(step, answers[step["name"]], say) if step["name"] in answers else say["undefined"]
        except (Exception, SystemExit) as error:
            found = say["error"].format(error=f"{type(error).__name__}: {error}")
        amiss += bool(found)
        lines.append(f"[!!] {step['name']}: {found}" if found else f"[ok] {step['name']}")
    lines.append(say["amiss"].format(count=amiss, total=len(lines)) if amiss else say["fine"])
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print("\n".join(lines).encode(encoding, "replace").decode(encoding))
