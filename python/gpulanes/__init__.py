"""Tables, SQL and figures of GPU traces, from the gpulanes program that is installed with this module.

trace = gpulanes.open("train.nsys-rep", "serve.nsys-rep")
trace.summary()["findings"]
trace.kernels().to_pandas()
trace.between("1s", "1.2s").figure()
"""

from ._comparison import Comparison, compare
from ._errors import Error, TraceNote, TraceWarning, UsageError
from ._figure import Figure
from ._location import program_path
from ._options import FigureOptions, ReadOptions, Time
from ._table import Table
from ._trace import Trace, open

__all__ = [
    "Comparison",
    "Error",
    "Figure",
    "FigureOptions",
    "ReadOptions",
    "Table",
    "Time",
    "Trace",
    "TraceNote",
    "TraceWarning",
    "UsageError",
    "compare",
    "open",
    "program_path",
]
