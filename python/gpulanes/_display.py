"""How results look at a prompt and in a notebook. Text from a trace stays text in both."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._columns import Column, Kind

MOST_ROWS = 10
MOST_NAMES = 4
MOST_GPUS = 8
LONGEST_CELL = 40


def printable(text: str) -> str:
    """Escapes the characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def counted(number: int, singular: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {singular}"
    return f"{number:,} {plural or singular + 's'}"


def title(kind: str, paths: Sequence[Path], is_simulated: bool) -> str:
    text = f"gpulanes.{kind} of " + ", ".join(printable(path.name) for path in paths[:MOST_NAMES])

    if len(paths) > MOST_NAMES:
        text += f" and {len(paths) - MOST_NAMES} more"
    if is_simulated:
        text += " (simulated)"
    return text


def summary_lines(summary: Mapping[str, Any]) -> list[str]:
    gpus = summary["gpus"]

    lines = [gpu_line(gpu) for gpu in gpus[:MOST_GPUS]]
    if len(gpus) > MOST_GPUS:
        lines.append(f"and {counted(len(gpus) - MOST_GPUS, 'more GPU')}")

    sources = counted(len(summary["sources"]), "source")
    findings = counted(len(summary["findings"]), "finding")
    lines.append(f"{sources}, {findings}")
    return lines


def gpu_line(gpu: Mapping[str, Any]) -> str:
    facts = []

    if gpu["processes"]:
        facts.append(counted(len(gpu["processes"]), "process", "processes"))
    if gpu["untraced"]:
        facts.append(counted(len(gpu["untraced"]), "untraced process", "untraced processes"))
    if gpu["kernel_count"]:
        facts.append(counted(gpu["kernel_count"], "kernel"))
    if gpu["graph_count"]:
        facts.append(counted(gpu["graph_count"], "graph"))
    if gpu["counters"]:
        facts.append(counted(len(gpu["counters"]), "counter"))

    return f"{printable(gpu['name'] or 'A GPU without a name')}: {', '.join(facts)}"


def table_text(columns: Sequence[Column], is_simulated: bool) -> str:
    padded_columns = []
    for column in columns:
        cells = [printable(column.name), *first_cells(column)]
        width = max(len(cell) for cell in cells)
        pad = str.rjust if is_numeric(column) else str.ljust
        padded_columns.append([pad(cell, width) for cell in cells])

    lines = ["  ".join(row).rstrip() for row in zip(*padded_columns)]
    lines.append(caption(columns, is_simulated))
    return "\n".join(lines)


def table_html(columns: Sequence[Column], is_simulated: bool) -> str:
    header = "".join(html_cell("th", printable(column.name), column) for column in columns)

    body = ""
    for row in zip(*(first_cells(column) for column in columns)):
        cells = "".join(html_cell("td", text, column) for text, column in zip(row, columns))
        body += f"<tr>{cells}</tr>"

    # The classes keep a notebook from setting the text between two dollar signs as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>'
        f"<p>{caption(columns, is_simulated)}</p>"
    )


def html_cell(tag: str, text: str, column: Column) -> str:
    side = "right" if is_numeric(column) else "left"
    return f'<{tag} style="text-align: {side}; white-space: nowrap">{html.escape(text)}</{tag}>'


def is_numeric(column: Column) -> bool:
    return column.kind in (Kind.INTEGER, Kind.REAL)


def first_cells(column: Column) -> list[str]:
    return [cell_text(value) for value in column.values[:MOST_ROWS]]


def cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return str(round(value, 4)) if abs(value) >= 1 else f"{value:.4g}"

    text = printable(str(value))
    if len(text) > LONGEST_CELL:
        return text[: LONGEST_CELL - 3] + "..."
    return text


def caption(columns: Sequence[Column], is_simulated: bool) -> str:
    row_count = len(columns[0].values)

    text = counted(row_count, "row")
    if row_count > MOST_ROWS:
        text = f"The first {MOST_ROWS} of {text}"
    if is_simulated:
        text += " (simulated)"
    return text
