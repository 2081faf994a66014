"""Markdown output."""

from collections.abc import Mapping, Sequence
from statistics import geometric_mean

from measure import Comparison, Samples

Columns = Mapping[str, Mapping[str, str]]  # heading -> query name -> cell
NO_FIGURE = "-"


def milliseconds(ms: float) -> str:
    return f"{ms:.0f}" if ms >= 100 else f"{ms:.1f}" if ms >= 2 else f"{ms:.2f}"


def duration(samples: Samples) -> str:
    return ("> " if samples.timed_out else "") + milliseconds(samples.ms)


def times(ratio: float) -> str:
    return f"{ratio:.1f}x" if ratio >= 10 else f"{ratio:.2f}x"


def quotient(part: float, whole: float) -> str:
    return f"{part / whole:.2f}" if part and whole else NO_FIGURE


def print_table(title: str, head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column and any column of notes are text; the rest are figures."""
    if not rows:
        return
    widths = [max(3, *map(len, column)) for column in zip(head, *rows, strict=True)]
    is_text = [i == 0 or heading == "notes" for i, heading in enumerate(head)]
    layout = list(zip(widths, is_text, strict=True))
    rule = ["-" * width if text else "-" * (width - 1) + ":" for width, text in layout]
    print(f"\n### {title}\n")
    for row in [head, rule, *rows]:
        cells = (
            cell.ljust(width) if text else cell.rjust(width)
            for cell, (width, text) in zip(row, layout, strict=True)
        )
        print("| " + " | ".join(cells) + " |")


def notes(*results: Comparison) -> str:
    remarks = {
        "ROWS DIFFER": not all(result.same_rows for result in results),
        "TIMED OUT": any(result.hashrel.timed_out for result in results),
        "node not used": not all(result.node_used for result in results),
        "repeated": any(result.repeated for result in results),
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def with_ratio(results: Sequence[Comparison]) -> list[Comparison]:
    """A query that stock does not finish has no ratio."""
    return [result for result in results if not result.stock.timed_out]


def summary(results: Sequence[Comparison]) -> str:
    results = with_ratio(results)
    if not results:
        return "Stock finishes none."
    worst = min(results, key=lambda result: result.ratio)
    mean = geometric_mean(result.ratio for result in results)
    return f"Geometric mean {times(mean)}; worst {times(worst.ratio)} ({worst.name})."


def print_comparisons(
    title: str, results: Sequence[Comparison], extra: Columns, baseline: str = "stock"
) -> None:
    print_table(
        title,
        ["query", f"{baseline} ms", "hashrel ms", "speed-up", *extra, "notes"],
        [
            [
                result.name,
                duration(result.stock),
                duration(result.hashrel),
                NO_FIGURE if result.stock.timed_out else times(result.ratio),
                *(column.get(result.name, NO_FIGURE) for column in extra.values()),
                notes(result),
            ]
            for result in results
        ],
    )
    if len(results) > 1:
        print(f"\n{summary(results)}", flush=True)
