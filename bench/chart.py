"""SVG charts on logarithmic scales: bars of speed-ups, and lines of times."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from measure import Comparison
from report import summary, times

PANELS_ACROSS = 2
PANEL_WIDTH = 560
LABEL_WIDTH = 230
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

LINE_PANEL_WIDTH = 340
LINE_PLOT_LEFT, LINE_PLOT_WIDTH = 50, 270
LINE_PLOT_TOP, LINE_PLOT_HEIGHT = 80, 240
LINE_STYLES = {
    "stock": f'stroke="{SLOWER}" stroke-width="1.5"',
    "nested loop": f'stroke="{FAINT_INK}" stroke-dasharray="6 3"',
    "scan": f'stroke="{FAINT_INK}" stroke-dasharray="1.5 3"',
    "hashrel": f'stroke="{FASTER}" stroke-width="2.5"',
}

Points = Mapping[int, Mapping[str, float]]  # x -> the name of a line -> y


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


def write_svg(path: Path, width: int, height: int, parts: Sequence[str]) -> None:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif">'
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    background = box(0, 0, width, height, "white")
    path.write_text("\n".join([opening, background, *parts, "</svg>\n"]))
    print(f"chart: {path}", file=sys.stderr)


def write_bar_chart(path: Path, panels: Mapping[str, Sequence[Comparison]]) -> None:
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
    write_svg(path, PANELS_ACROSS * PANEL_WIDTH, top, parts)


class Decades:
    """An axis of whole powers of ten, drawn from start over length pixels."""

    def __init__(self, values: Sequence[float], start: int, length: int) -> None:
        self.low = math.floor(math.log10(min(values)))
        self.high = max(self.low + 1, math.ceil(math.log10(max(values))))
        self.ticks = [10.0**power for power in range(self.low, self.high + 1)]
        self.start, self.length = start, length

    def position(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return round(self.start + share * self.length, 1)


def tick_label(value: float) -> str:
    for unit, suffix in ((1e6, "M"), (1e3, "k")):
        if value >= unit:
            return f"{value / unit:g}{suffix}"
    return f"{value:g}"


def line(name: str, corners: Sequence[tuple[float, float]]) -> str:
    points = " ".join(f"{x:g},{y:g}" for x, y in corners)
    return f'<polyline points="{points}" fill="none" {LINE_STYLES[name]}/>'


def line_panel(title: str, points: Points, xs: Decades, ys: Decades) -> Iterator[str]:
    yield text(LINE_PLOT_LEFT, LINE_PLOT_TOP - 10, title, size=13)
    for tick in xs.ticks:
        x = xs.position(tick)
        yield box(x - 0.5, LINE_PLOT_TOP, 1, LINE_PLOT_HEIGHT, GRID)
        yield text(x, ys.start + 15, tick_label(tick), FAINT_INK, "middle")
    for tick in ys.ticks:
        y = ys.position(tick)
        yield box(LINE_PLOT_LEFT, y - 0.5, LINE_PLOT_WIDTH, 1, GRID)
        yield text(LINE_PLOT_LEFT - 6, y + 4, tick_label(tick), FAINT_INK, "end")
    for name in LINE_STYLES:
        yield line(
            name, [(xs.position(x), ys.position(points[x][name])) for x in points]
        )


def write_line_chart(path: Path, caption: str, panels: Mapping[str, Points]) -> None:
    every = [point for points in panels.values() for point in points.items()]
    bottom = LINE_PLOT_TOP + LINE_PLOT_HEIGHT
    xs = Decades([x for x, _ in every], LINE_PLOT_LEFT, LINE_PLOT_WIDTH)
    ys = Decades([y for _, at in every for y in at.values()], bottom, -LINE_PLOT_HEIGHT)
    parts = [text(12, 20, caption, FAINT_INK)]
    for column, name in enumerate(LINE_STYLES):
        left = 12 + 120 * column
        parts += [line(name, [(left, 38), (left + 28, 38)]), text(left + 34, 42, name)]
    for column, (title, points) in enumerate(panels.items()):
        parts.append(f'<g transform="translate({column * LINE_PANEL_WIDTH} 0)">')
        parts.extend(line_panel(title, points, xs, ys))
        parts.append("</g>")
    write_svg(path, max(len(panels), 2) * LINE_PANEL_WIDTH, bottom + FOOT_HEIGHT, parts)
