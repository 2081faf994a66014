"""An SVG chart of every query's speed-up: a panel per table, on one logarithmic scale."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from measure import Comparison
from report import summary, times

PANELS_ACROSS = 2
PANEL_WIDTH = 460
LABEL_WIDTH = 130
PLOT_WIDTH = 280
ROW_HEIGHT = 16
HEAD_HEIGHT = 48
FOOT_HEIGHT = 26
CAPTION_HEIGHT = 30
INK, FAINT_INK, GRID = "#1f2328", "#59636e", "#d8dee4"
FASTER, SLOWER, NOT_USED = "#336791", "#c4432b", "#9aa4ae"
CAPTION = (
    "Speed-up over stock PostgreSQL, on a logarithmic scale."
    " Blue: faster. Red: slower. Grey: the planner did not use hashrel."
)


class Scale:
    def __init__(self, ratios: Sequence[float]) -> None:
        # Room on the left keeps the bars of slower queries clear of the names.
        self.low = min(-1, math.floor(math.log2(min(ratios))))
        self.high = max(1, math.ceil(math.log2(max(ratios))))
        self.ticks = [2.0**power for power in range(self.low, self.high + 1)]

    def x(self, ratio: float) -> float:
        share = (math.log2(ratio) - self.low) / (self.high - self.low)
        return round(LABEL_WIDTH + share * PLOT_WIDTH, 1)


def text(
    x: float,
    y: float,
    words: str,
    fill: str = INK,
    anchor: str = "start",
    size: int = 11,
) -> str:
    style = f'fill="{fill}" text-anchor="{anchor}" font-size="{size}"'
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, fill: str) -> str:
    size = f'width="{width:g}" height="{height:g}"'
    return f'<rect x="{x:g}" y="{y:g}" {size} fill="{fill}"/>'


def panel(title: str, results: Sequence[Comparison], scale: Scale) -> Iterator[str]:
    height = len(results) * ROW_HEIGHT
    yield text(12, 22, title, size=13)
    yield text(12, 38, summary(results), FAINT_INK)
    for tick in scale.ticks:
        x = scale.x(tick)
        yield box(x - 0.5, HEAD_HEIGHT, 1, height, INK if tick == 1 else GRID)
        yield text(x, HEAD_HEIGHT + height + 13, f"{tick:g}x", FAINT_INK, "middle")
    for row, result in enumerate(results):
        y = HEAD_HEIGHT + row * ROW_HEIGHT
        left, right = sorted([scale.x(1), scale.x(result.ratio)])
        colour = FASTER if result.ratio >= 1 else SLOWER
        yield text(LABEL_WIDTH - 6, y + 12, result.name, anchor="end")
        yield box(
            left, y + 3, right - left, 11, colour if result.node_used else NOT_USED
        )
        yield text(right + 4, y + 12, times(result.ratio))


def write_chart(path: Path, panels: Mapping[str, Sequence[Comparison]]) -> None:
    scale = Scale([result.ratio for results in panels.values() for result in results])
    titles = list(panels)
    parts = [text(12, 20, CAPTION, FAINT_INK)]
    top = CAPTION_HEIGHT
    for first in range(0, len(titles), PANELS_ACROSS):
        band = titles[first : first + PANELS_ACROSS]
        for column, title in enumerate(band):
            parts.append(f'<g transform="translate({column * PANEL_WIDTH} {top})">')
            parts.extend(panel(title, panels[title], scale))
            parts.append("</g>")
        longest = max(len(panels[title]) for title in band)
        top += HEAD_HEIGHT + longest * ROW_HEIGHT + FOOT_HEIGHT

    width = PANELS_ACROSS * PANEL_WIDTH
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}"'
        f' viewBox="0 0 {width} {top}" font-family="sans-serif">'
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    background = box(0, 0, width, top, "white")
    path.write_text("\n".join([opening, background, *parts, "</svg>\n"]))
