"""A picture of the timeline, which a notebook shows."""

from __future__ import annotations

import struct
import tempfile
from pathlib import Path

from ._inputs import Command, Inputs
from ._options import PICTURE, FigureOptions, StrPath, absolute, flags_of

# Sharp on a dense screen, and in print.
USUAL_SCALE = 2

# A PNG starts with 16 bytes that never vary, and then its width in pixels.
PNG_WIDTH = struct.Struct(">16xI")


class Figure:
    """A picture, whose PNG is in `png`. A notebook shows it when it is the last value of a cell.

    It is shown as PNG, since the labels of an SVG collide in a browser that lacks the typeface they were measured in.
    """

    def __init__(self, inputs: Inputs, command: Command, options: FigureOptions) -> None:
        scale = options.get("scale")
        self._scale = USUAL_SCALE if scale is None else scale

        self._inputs = inputs
        self._command = command.with_flags(*flags_of({**options, "scale": self._scale}, PICTURE))

        with tempfile.TemporaryDirectory(prefix="figure-") as folder:
            self.png = self.save(Path(folder, "figure.png")).read_bytes()

    def save(self, path: StrPath) -> Path:
        """Draws the figure into a file that ends in .pdf, .svg or .png, and replaces any but an input."""
        output = absolute(path)

        self._inputs.run(self._command.with_flags(f"--output={output}"))
        return output

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        (pixels,) = PNG_WIDTH.unpack_from(self.png)
        return self.png, {"width": pixels // self._scale}

    def __repr__(self) -> str:
        return "<gpulanes.Figure: a notebook shows it, and save() writes it as PDF, SVG or PNG>"
