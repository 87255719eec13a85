"""A table of results, as plain Python, Arrow or pandas."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ._columns import Column, Kind
from ._display import table_html, table_text

if TYPE_CHECKING:
    import pandas
    import pyarrow

PANDAS_TYPES = {
    Kind.INTEGER: "int64",
    Kind.REAL: "float64",
    Kind.BOOLEAN: "bool",
    Kind.TEXT: "string",
    Kind.MIXED: "object",
}
PANDAS_TYPES_WITH_GAPS = {**PANDAS_TYPES, Kind.INTEGER: "Int64", Kind.BOOLEAN: "boolean"}


class Table:
    """Rows of typed values, with None for what is not known.

    Iterating gives a dictionary for each row, and `table["name"]` gives the values of one column.
    """

    def __init__(self, columns: Sequence[Column], is_simulated: bool) -> None:
        self._columns = columns
        self.is_simulated = is_simulated

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return [column.name for column in self._columns]

    def __len__(self) -> int:
        return len(self._columns[0].values)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        names = self.columns
        for row in zip(*(column.values for column in self._columns)):
            yield dict(zip(names, row))

    def __getitem__(self, name: str) -> list[Any]:
        for column in self._columns:
            if column.name == name:
                return list(column.values)

        raise KeyError(f"there is no column {name!r}. The columns are {', '.join(self.columns)}")

    def to_arrow(self) -> pyarrow.Table:
        """Needs pyarrow. A column that holds both text and numbers becomes text."""
        try:
            import pyarrow
        except ImportError as error:
            raise missing("pyarrow", "to_arrow") from error

        types: dict[Kind, pyarrow.DataType] = {
            Kind.INTEGER: pyarrow.int64(),
            Kind.REAL: pyarrow.float64(),
            Kind.BOOLEAN: pyarrow.bool_(),
            Kind.TEXT: pyarrow.string(),
            Kind.MIXED: pyarrow.string(),
        }

        arrays = []
        for column in self._columns:
            values = column.values
            if column.kind is Kind.MIXED:
                values = [None if value is None else str(value) for value in values]
            arrays.append(pyarrow.array(values, types[column.kind]))

        return pyarrow.table(arrays, names=self.columns)

    def to_pandas(self) -> pandas.DataFrame:
        """Needs pandas. Whole numbers with gaps are `Int64`, so that no nanosecond is rounded."""
        try:
            import pandas
        except ImportError as error:
            raise missing("pandas", "to_pandas") from error

        series = {}
        for column in self._columns:
            types = PANDAS_TYPES_WITH_GAPS if None in column.values else PANDAS_TYPES
            series[column.name] = pandas.Series(column.values, dtype=types[column.kind])

        return pandas.DataFrame(series)

    def __repr__(self) -> str:
        return table_text(self._columns, self.is_simulated)

    def _repr_html_(self) -> str:
        return table_html(self._columns, self.is_simulated)


def missing(package: str, method: str) -> ImportError:
    return ImportError(f"{method}() needs {package}. Install it with `python -m pip install {package}`", name=package)
