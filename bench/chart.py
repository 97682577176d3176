"""Draws the results as an SVG: for each model and thread count, each engine's speed beside the fastest one's."""

from html import escape

import report
from engines import TITLES

COLOURS = {"paddock": "#1f6feb", "paddle": "#d29922", "onnxruntime": "#8c959f", "openvino": "#8250df"}
LABELS, PANEL, LONGEST, BAR, GROUP, TOP = 170, 310, 235, 13, 66, 62


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, engine: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR - 2}" rx="2" fill="{COLOURS[engine]}"/>'


def svg(rows: list[report.Row]) -> str:
    models = list(dict.fromkeys(row.model for row in rows))
    counts = sorted({row.threads for row in rows})
    parts = []
    for place, engine in enumerate(TITLES):
        parts += [bar(LABELS + 140 * place, 14, BAR, engine), text(LABELS + 140 * place + 18, 24, TITLES[engine])]
    for place, count in enumerate(counts):
        title = f"{count} thread{'s' * (count > 1)}: longer is faster"
        parts.append(text(LABELS + PANEL * place, TOP - 10, title, 'font-weight="600"'))
    for place, model in enumerate(models):
        parts.append(text(LABELS - 10, TOP + GROUP * place + 30, report.MODELS[model], 'text-anchor="end"'))
    for row in rows:
        medians = row.medians()
        left, top = LABELS + PANEL * counts.index(row.threads), TOP + GROUP * models.index(row.model)
        for place, engine in enumerate(engine for engine in TITLES if engine in medians):
            width, y = LONGEST * min(medians.values()) / medians[engine], top + BAR * place
            parts += [bar(left, y, width, engine), text(left + width + 5, y + 10, f"{medians[engine]:.3g} ms")]
    size = f'width="{LABELS + PANEL * len(counts)}" height="{TOP + GROUP * len(models)}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#24292f">'
    return "\n".join([head, f'<rect {size} rx="6" fill="#fff"/>', *parts, "</svg>\n"])
