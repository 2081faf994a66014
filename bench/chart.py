"""SVG charts on logarithmic scales: dots of speed-ups, and lines of times."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from statistics import geometric_mean

from measure import Comparison
from report import times, with_ratio

INK, FAINT_INK, GRID = "#1f2328", "#59636e", "#d8dee4"
FASTER, SLOWER, NOT_USED = "#336791", "#c4432b", "#9aa4ae"

DOT_PLOT_LEFT, DOT_PLOT_WIDTH = 250, 480
DOT_PLOT_TOP, DOT_ROW_HEIGHT = 60, 22
FIGURE_WIDTH = 56
FOOT_HEIGHT = 26
DOT_CAPTION = (
    "Speed-up over stock PostgreSQL: a dot for each query, a bar at the geometric mean.",
    "Blue: faster. Red: slower. Grey: the planner did not use hashrel.",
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


class LogAxis:
    """An axis of whole powers of the base, drawn from start over length pixels."""

    def __init__(
        self, values: Sequence[float], base: float, start: int, length: int
    ) -> None:
        self.low = math.floor(math.log(min(values), base))
        self.high = max(self.low + 1, math.ceil(math.log(max(values), base)))
        self.ticks = [base**power for power in range(self.low, self.high + 1)]
        self.base, self.start, self.length = base, start, length

    def position(self, value: float) -> float:
        share = (math.log(value, self.base) - self.low) / (self.high - self.low)
        return round(self.start + share * self.length, 1)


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


def write_svg(path: Path, width: int, height: int, parts: Sequence[str]) -> None:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif">'
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    background = box(0, 0, width, height, "white")
    path.write_text("\n".join([opening, background, *parts, "</svg>\n"]))
    print(f"chart: {path}", file=sys.stderr)


def dot(x: float, y: float, result: Comparison) -> str:
    colour = FASTER if result.ratio >= 1 else SLOWER
    style = f'fill="{colour if result.node_used else NOT_USED}" fill-opacity="0.6"'
    label = f"<title>{escape(result.name)}: {times(result.ratio)}</title>"
    return f'<circle cx="{x:g}" cy="{y:g}" r="4" {style}>{label}</circle>'


def figures(y: float, words: Sequence[str], fill: str = INK) -> Iterator[str]:
    for column, word in enumerate(words, 1):
        x = DOT_PLOT_LEFT + DOT_PLOT_WIDTH + column * FIGURE_WIDTH
        yield text(x, y, word, fill, "end", 12)


def dot_row(
    title: str, results: Sequence[Comparison], axis: LogAxis, y: float
) -> Iterator[str]:
    ratios = [result.ratio for result in results]
    mean = geometric_mean(ratios)
    yield text(DOT_PLOT_LEFT - 10, y + 4, title, anchor="end", size=12)
    for result in results:
        yield dot(axis.position(result.ratio), y, result)
    yield box(axis.position(mean) - 1, y - 8, 2, 16, INK)
    yield from figures(y + 4, [times(mean), times(min(ratios))])


def write_dot_chart(path: Path, tables: Mapping[str, Sequence[Comparison]]) -> None:
    rows = {title: with_ratio(results) for title, results in tables.items()}
    rows = {title: results for title, results in rows.items() if results}
    ratios = [result.ratio for results in rows.values() for result in results]
    axis = LogAxis([1, *ratios], 2.0, DOT_PLOT_LEFT, DOT_PLOT_WIDTH)
    height = len(rows) * DOT_ROW_HEIGHT

    parts = [
        text(12, 20 + 16 * number, words, FAINT_INK, size=12)
        for number, words in enumerate(DOT_CAPTION)
    ]
    parts.extend(figures(DOT_PLOT_TOP - 6, ["mean", "worst"], FAINT_INK))
    for tick in axis.ticks:
        x = axis.position(tick)
        parts += [
            box(x - 0.5, DOT_PLOT_TOP, 1, height, INK if tick == 1 else GRID),
            text(x, DOT_PLOT_TOP + height + 15, f"{tick:g}x", FAINT_INK, "middle"),
        ]
    for number, (title, results) in enumerate(rows.items()):
        y = DOT_PLOT_TOP + (number + 0.5) * DOT_ROW_HEIGHT
        parts.extend(dot_row(title, results, axis, y))
    width = DOT_PLOT_LEFT + DOT_PLOT_WIDTH + 2 * FIGURE_WIDTH + 12
    write_svg(path, width, DOT_PLOT_TOP + height + FOOT_HEIGHT, parts)


def tick_label(value: float) -> str:
    for unit, suffix in ((1e6, "M"), (1e3, "k")):
        if value >= unit:
            return f"{value / unit:g}{suffix}"
    return f"{value:g}"


def line(name: str, corners: Sequence[tuple[float, float]]) -> str:
    points = " ".join(f"{x:g},{y:g}" for x, y in corners)
    return f'<polyline points="{points}" fill="none" {LINE_STYLES[name]}/>'


def line_panel(title: str, points: Points, xs: LogAxis, ys: LogAxis) -> Iterator[str]:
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
    xs = LogAxis([x for x, _ in every], 10.0, LINE_PLOT_LEFT, LINE_PLOT_WIDTH)
    every_y = [y for _, at in every for y in at.values()]
    ys = LogAxis(every_y, 10.0, bottom, -LINE_PLOT_HEIGHT)
    parts = [text(12, 20, caption, FAINT_INK)]
    for column, name in enumerate(LINE_STYLES):
        left = 12 + 120 * column
        parts += [line(name, [(left, 38), (left + 28, 38)]), text(left + 34, 42, name)]
    for column, (title, points) in enumerate(panels.items()):
        parts.append(f'<g transform="translate({column * LINE_PANEL_WIDTH} 0)">')
        parts.extend(line_panel(title, points, xs, ys))
        parts.append("</g>")
    write_svg(path, max(len(panels), 2) * LINE_PANEL_WIDTH, bottom + FOOT_HEIGHT, parts)
