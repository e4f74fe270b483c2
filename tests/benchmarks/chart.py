"""The README's bar chart."""

_COLOURS = {"grader": "#1a6b4a"}
_LEFT, _WIDTH, _ROW = 90, 520, 22


def chart(groups):
    """`groups` maps a heading to each grader's seconds."""
    longest = max(seconds for group in groups.values() for seconds in group.values())
    parts, y = [], 6
    for heading, group in groups.items():
        y += _ROW
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{heading}</text>')
        for name, seconds in group.items():
            y += _ROW
            width = max(1, _WIDTH * seconds / longest)
            colour = _COLOURS.get(name, "#9aa3ad")
            label = f"{seconds:,.{int(seconds < 100)}f} s"
            parts += [
                f'<text x="12" y="{y}">{name}</text>',
                f'<rect x="{_LEFT}" y="{y - 13}" width="{width:.1f}" height="16" fill="{colour}"/>',
                f'<text x="{_LEFT + width + 6:.1f}" y="{y}">{label}</text>',
            ]
        y += 8
    size = f'width="{_LEFT + _WIDTH + 80}" height="{y + 8}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
