"""LaTeX's many environments as the few that every format sets alike. Equations are not numbered."""

import re

_SAME = {
    "align": "aligned", "alignat": "aligned", "alignedat": "aligned", "flalign": "aligned",
    "split": "aligned", "eqnarray": "aligned", "gather": "gathered", "multline": "gathered",
    "dcases": "cases", "equation": "", "displaymath": "",
}  # fmt: skip
_EDGE = re.compile(rf"\\(begin|end)\{{({'|'.join(_SAME)})\*?\}}(?:(?<=at\}})\{{\d\}}|(?<=at\*\}})\{{\d\}})?")
_UNPRINTED = re.compile(
    r"\\label\{[^{}]*\}|\\no(?:number|tag)\b|(?<=\\\\)\[-?[\d.]+ ?[a-z]{2}\]|(?<!\\)%.*\n"
)
# Code and formulas are matched too, so that an environment inside them is passed over.
_SPANS = re.compile(
    r"(?s)(`+|~~~+).*?\1|\\[$\\]|(?P<display>\$\$.*?\$\$)|\$(?:(?!\n\s*\n)[^$])*\$(?!\d)"
    r"|(?P<bare>\\begin\{(?P<name>\w+\*?)\}.*?\\end\{(?P=name)\})"
)


def simplified(tex: str) -> str:
    if "{eqnarray" in tex:
        tex = re.sub(r"&(\s*(?:[=<>]|\\[a-z]+)?\s*)&", r"&\1 ", tex)
    tex = _EDGE.sub(lambda found: _SAME[found[2]] and rf"\{found[1]}{{{_SAME[found[2]]}}}", tex)
    tex = re.sub(r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}", _UNPRINTED.sub(" ", tex))
    return re.sub(r"(?:\\\\\s*)(?=\\end\b)", " ", tex)


def with_dollars(markdown: str) -> str:
    """Each environment that stands in running text between `$$`, and such formulas on one line.

    Otherwise Markdown would take a line of one that starts with - or + for a list.
    """

    def formula(found: re.Match[str]) -> str:
        tex = found["display"] or (found["bare"] and f"$${found['bare']}$$")
        return re.sub(r"\n(?:\s*>(?= ))*", " ", _UNPRINTED.sub(" ", tex)) if tex else found[0]

    return _SPANS.sub(formula, markdown) if "\\begin" in markdown or "$$" in markdown else markdown
