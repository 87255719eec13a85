"""Reads the program's CSV and JSON into typed columns.

No type is guessed from how text looks, or a kernel named `001` would become a number. CSV goes by the column's name,
and JSON has types of its own.
"""

from __future__ import annotations

import csv
import io
import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

INTEGER_ENDINGS = ("_ns", "_count", "_id", "_pid", "_index", "_bytes", "_x", "_y", "_z")
INTEGER_NAMES = {
    "bytes",
    "correlation",
    "count",
    "depth",
    "id",
    "pid",
    "rank",
    "registers",
    "repeat",
    "step",
    "stream",
    "thread",
}
REAL_ENDINGS = ("_percent", "_ratio", "per_second")
REAL_NAMES = {"ratio", "slowdown"}
BOOLEAN_NAMES = {"simulated", "switched_out"}

LARGEST_EXACT_REAL = 2**53

# The quote that keeps a spreadsheet from running text as a formula. Blanks after it may have been escaped.
FORMULA_GUARD = re.compile(r"'(?=(\s|\\[tnr])*[-=+@])")


class Kind(Enum):
    INTEGER = auto()
    REAL = auto()
    BOOLEAN = auto()
    TEXT = auto()
    MIXED = auto()
    """SQL lets one column hold values that no one type can."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    values: list[Any]
    """None stands for a value that is not known."""


def kind_by_name(name: str) -> Kind:
    if name in INTEGER_NAMES or name.endswith(INTEGER_ENDINGS):
        return Kind.INTEGER
    if name in REAL_NAMES or name.endswith(REAL_ENDINGS):
        return Kind.REAL
    if name in BOOLEAN_NAMES:
        return Kind.BOOLEAN
    return Kind.TEXT


def columns_of_csv(output: bytes) -> list[Column]:
    header, *rows = csv_rows(output.decode("utf-8"))
    names = distinct([without_guard(title) for title in header])

    columns = []
    for position, name in enumerate(names):
        kind = kind_by_name(name)
        values = [value_of_cell(row[position], kind) for row in rows]
        columns.append(Column(name, kind, values))
    return columns


def csv_rows(text: str) -> list[list[str]]:
    # The name of a templated kernel can pass the reader's limit, which the whole process shares.
    usual_limit = csv.field_size_limit()
    csv.field_size_limit(max(usual_limit, len(text)))
    try:
        return list(csv.reader(io.StringIO(text, newline="")))
    finally:
        csv.field_size_limit(usual_limit)


def value_of_cell(cell: str, kind: Kind) -> object:
    if not cell:
        return None
    if kind is Kind.INTEGER:
        return int(cell)
    if kind is Kind.REAL:
        return float(cell)
    if kind is Kind.BOOLEAN:
        return cell == "true"
    return without_guard(cell)


def without_guard(cell: str) -> str:
    return cell[1:] if FORMULA_GUARD.match(cell) else cell


def columns_of_json(output: bytes) -> list[Column]:
    """Reads a list with an object for each row. Without a row there are no columns."""
    names: list[str] = []
    value_lists: list[list[object]] = []
    texts: dict[str, str] = {}

    # A dictionary for each row would lose columns of equal name, and take several times the memory.
    def add_row(members: list[tuple[str, object]]) -> None:
        if not names:
            names.extend(name for name, _ in members)
            value_lists.extend([] for _ in members)

        for values, (_, value) in zip(value_lists, members):
            if isinstance(value, str):
                # Long names repeat, so equal ones share their memory.
                value = texts.setdefault(value, value)
            values.append(value)

    json.loads(output, object_pairs_hook=add_row)
    return [column_of_values(name, values) for name, values in zip(distinct(names), value_lists)]


def column_of_values(name: str, values: list[Any]) -> Column:
    types = set(map(type, values)) - {type(None)}

    if not types:
        return Column(name, kind_by_name(name), values)
    if types == {int}:
        return Column(name, Kind.INTEGER, values)
    if types == {float}:
        return Column(name, Kind.REAL, values)
    if types == {str}:
        return Column(name, Kind.TEXT, values)

    if types == {int, float} and all(abs(value) <= LARGEST_EXACT_REAL for value in values if isinstance(value, int)):
        return Column(name, Kind.REAL, [None if value is None else float(value) for value in values])
    return Column(name, Kind.MIXED, values)


def distinct(names: list[str]) -> list[str]:
    """A join may give `name` twice. The second becomes `name_2`."""
    chosen: list[str] = []

    for name in names:
        candidate = name
        number = 1
        while candidate in chosen or (number > 1 and candidate in names):
            number += 1
            candidate = f"{name}_{number}"
        chosen.append(candidate)
    return chosen
