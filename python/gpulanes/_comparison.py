"""Separate runs side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._columns import columns_of_csv
from ._display import title
from ._errors import UsageError
from ._figure import Figure
from ._inputs import Command, Inputs
from ._options import FigureOptions, ReadOptions, StrPath, plain_text
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


def compare(
    *runs: StrPath, align_at: str | None = None, allow_partial: bool = False, **options: Unpack[ReadOptions]
) -> Comparison:
    """Sets runs side by side, each a file or a folder. The first is the baseline. A sweep's folder is given alone.

    The runs are lined up at their first kernels, or at the first range named `align_at`. The other options are those
    of `open`.
    """
    alignment = () if align_at is None else (f"--align-at={plain_text(align_at)}",)
    opening = Command("compare", ("--csv", *alignment))
    inputs = Inputs(runs, options, opening, allow_partial)

    details = Table(columns_of_csv(inputs.run_once(opening)), is_simulated=False)
    return Comparison(inputs, alignment, is_simulated=any(details["simulated"]))


class Comparison:
    """What `gpulanes.compare` gives."""

    def __init__(self, inputs: Inputs, alignment: tuple[str, ...], is_simulated: bool) -> None:
        self._inputs = inputs
        self._alignment = alignment
        self.is_simulated = is_simulated

    def table(self) -> Table:
        """Each process, range and kernel in each run, beside the baseline. Of a sweep, each program in each run."""
        return self._table()

    def overall(self) -> Table:
        """The span of each run and the times of its steps and requests, beside the baseline."""
        self._refuse_sweep()
        return self._table("--overall")

    def figure(self, **options: Unpack[FigureOptions]) -> Figure:
        """Draws the timelines of the runs above each other, with the options of `Trace.figure`."""
        self._refuse_sweep()
        return Figure(self._inputs, self._command(), options)

    def __repr__(self) -> str:
        return f"<{title('Comparison', self._inputs.paths, self.is_simulated)}>"

    def _command(self, *flags: str) -> Command:
        return Command("compare", (*flags, *self._alignment))

    def _table(self, *flags: str) -> Table:
        output = self._inputs.run_once(self._command("--csv", *flags))
        return Table(columns_of_csv(output), self.is_simulated)

    def _refuse_sweep(self) -> None:
        if len(self._inputs.paths) == 1:
            raise UsageError("a sweep has only its table(). For more, compare the folders of two or more of its runs")
