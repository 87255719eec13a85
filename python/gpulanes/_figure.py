"""A picture of the timeline, which a notebook shows."""

from __future__ import annotations

import hashlib
import tempfile
from pathlib import Path

from ._inputs import Command, Inputs
from ._options import StrPath, absolute


class Figure:
    """The timeline as SVG, in `svg`. A notebook shows it when it is the last value of a cell."""

    def __init__(self, inputs: Inputs, command: Command) -> None:
        self._inputs = inputs
        self._command = command

        with tempfile.TemporaryDirectory(prefix="figure-") as folder:
            self.svg = self.save(Path(folder, "figure.svg")).read_text(encoding="utf-8")

    def save(self, path: StrPath) -> Path:
        """Draws the figure into a file that ends in .svg or .png, and replaces any but an input."""
        output = absolute(path)

        flags = (*self._command.flags, f"--output={output}")
        self._inputs.run(self._command._replace(flags=flags))
        return output

    def _repr_svg_(self) -> str:
        # Some notebooks put all figures in one document, where equal ids would cut one by the clips of another.
        prefix = "g" + hashlib.sha256(self.svg.encode("utf-8")).hexdigest()[:8]

        svg = self.svg.replace('<clipPath id="', f'<clipPath id="{prefix}')
        return svg.replace('<g clip-path="url(#', f'<g clip-path="url(#{prefix}')

    def __repr__(self) -> str:
        return "<gpulanes.Figure: a notebook shows it, and save() writes it as SVG or PNG>"
