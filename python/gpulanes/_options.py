"""Keyword arguments, and the flags of the command line that they become."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypedDict, Union

StrPath = Union[str, "os.PathLike[str]"]

Time = Union[str, SupportsIndex, timedelta]
"""Text with a unit, such as "1.5s", or whole nanoseconds as in the tables, or a timedelta."""

Encoder = Callable[[Any], list[str]]
"""Gives the values of a flag, which is repeated for each."""


class ReadOptions(TypedDict, total=False):
    """The reading options of the command line. The keys of a mapping are paths or names of files, unless stated."""

    from_: Time | None
    to: Time | None
    same_gpu: bool
    offset: Mapping[Any, Time] | None
    timezone: str | tzinfo | None
    mps_cap: Mapping[int, float] | None
    """The percentage of each pid."""
    interval: str | timedelta | Mapping[Any, str | timedelta] | None
    start: str | datetime | Mapping[Any, str | datetime] | None
    columns: str | Sequence[str] | Mapping[Any, str | Sequence[str]] | None
    align_ranks: bool
    step: str | None
    stream_name: Mapping[Any, str] | None
    """The name of each stream, or of each `(pid, stream)`."""
    categories: StrPath | None
    nsys: StrPath | None
    most_records: int | str | None


class FigureOptions(TypedDict, total=False):
    """The options of `gpulanes render`."""

    width: int | None
    height: int | None
    scale: int | None
    theme: Literal["light", "dark"] | None
    color_by: Literal["process", "category", "name", "stream"] | None
    wall_clock: bool
    expand: bool
    collapse: bool
    lane: str | Sequence[str] | None
    """Only these lanes, processes or GPUs, by their labels."""
    hide_lane: str | Sequence[str] | None
    rename: Mapping[Any, str] | None
    """The new label for each old one."""
    text_size: int | None
    no_legend: bool
    no_caption: bool
    details: bool
    host_names: bool


def absolute(path: StrPath) -> Path:
    """A path that outlasts a change of folder, and that cannot be taken for a flag."""
    if isinstance(path, (list, tuple)):
        raise TypeError("give each path as an argument of its own, as in open(*paths)")
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"give the path of a file or folder, not a {type(path).__name__}")
    if not os.fspath(path):
        raise ValueError("a path is empty")

    return Path(path_text(path)).absolute()


def path_text(path: StrPath) -> str:
    return os.path.expanduser(os.fsdecode(path))


def plain_text(value: object) -> str:
    """The program reads UTF-8 in any locale, while Python encodes arguments as it does the names of files."""
    return os.fsdecode(str(value).encode("utf-8"))


def time_text(time: Time) -> str:
    if isinstance(time, str):
        return plain_text(time)

    if isinstance(time, timedelta):
        microseconds = time // timedelta(microseconds=1)
        # The Timedelta of pandas is finer than Python's.
        return f"{1000 * microseconds + getattr(time, 'nanoseconds', 0)}ns"

    if isinstance(time, SupportsIndex):
        return f"{operator.index(time)}ns"

    raise TypeError(f"{time!r} is not a time. Give text such as '1.5s', whole nanoseconds or a timedelta")


def interval_text(interval: str | timedelta) -> str:
    # Nobody who writes `interval=1` means a nanosecond.
    if not isinstance(interval, (str, timedelta)):
        raise TypeError(f"{interval!r} has no unit. Give text such as '500ms', or a timedelta")
    return time_text(interval)


def titles_text(titles: str | Sequence[str]) -> str:
    if isinstance(titles, str):
        return plain_text(titles)
    return plain_text(",".join(titles))


def stream_text(stream: int | tuple[int, int]) -> str:
    if isinstance(stream, tuple):
        return ":".join(str(number) for number in stream)
    return str(stream)


def single(text_of: Callable[[Any], str]) -> Encoder:
    return lambda value: [text_of(value)]


def one_or_several(names: object) -> list[str]:
    if isinstance(names, (str, int)):
        return [plain_text(names)]
    if isinstance(names, Mapping) or not isinstance(names, Iterable):
        raise TypeError("give a name or a list of names, such as ['Sharing', 'kernels']")
    return [plain_text(name) for name in names]


def pairs(text_of_key: Callable[[Any], str], text_of_value: Callable[[Any], str], example: str) -> Encoder:
    def encode(mapping: object) -> list[str]:
        if not isinstance(mapping, Mapping):
            raise TypeError(f"give a mapping, such as {example}")
        return [f"{text_of_key(key)}={text_of_value(value)}" for key, value in mapping.items()]

    return encode


def for_all_or_each_file(text_of: Callable[[Any], str]) -> Encoder:
    """One value for all files, or a mapping from files, in which None stands for the others."""

    def encode(given: object) -> list[str]:
        by_file = given if isinstance(given, Mapping) else {None: given}

        values = []
        for file, value in by_file.items():
            if file is None:
                values.append(text_of(value))
            else:
                values.append(f"{path_text(file)}={text_of(value)}")
        return values

    return encode


SWITCH = None
"""In place of an encoder, for a flag that takes no value."""

READING: dict[str, Encoder | None] = {
    "from_": single(time_text),
    "to": single(time_text),
    "same_gpu": SWITCH,
    "offset": pairs(path_text, time_text, "{'rank1.json': '-20ms'}"),
    "timezone": single(plain_text),
    "mps_cap": pairs(plain_text, plain_text, "{4120: 70}"),
    "interval": for_all_or_each_file(interval_text),
    "start": for_all_or_each_file(plain_text),
    "columns": for_all_or_each_file(titles_text),
    "align_ranks": SWITCH,
    "step": single(plain_text),
    "stream_name": pairs(stream_text, plain_text, "{7: 'compute'}"),
    "categories": single(path_text),
    "nsys": single(path_text),
    "most_records": single(plain_text),
}

PICTURE: dict[str, Encoder | None] = {
    "width": single(plain_text),
    "height": single(plain_text),
    "scale": single(plain_text),
    "theme": single(plain_text),
    "color_by": single(plain_text),
    "wall_clock": SWITCH,
    "expand": SWITCH,
    "collapse": SWITCH,
    "lane": one_or_several,
    "hide_lane": one_or_several,
    "rename": pairs(plain_text, plain_text, "{'train.py': 'Training'}"),
    "text_size": single(plain_text),
    "no_legend": SWITCH,
    "no_caption": SWITCH,
    "details": SWITCH,
    "host_names": SWITCH,
}


def flags_of(options: Mapping[str, object], encoders: Mapping[str, Encoder | None]) -> tuple[str, ...]:
    flags = []

    for name, given in options.items():
        if name not in encoders:
            raise TypeError(f"there is no option {name!r}. The options are {', '.join(encoders)}")

        flag = "--" + name.rstrip("_").replace("_", "-")
        encode = encoders[name]

        if encode is None:
            # As text, even "false" would count as true.
            if isinstance(given, str):
                raise TypeError(f"{name}: give True or False, not {given!r}")
            if given:
                flags.append(flag)
        elif given is not None:
            try:
                values = encode(given)
            except TypeError as error:
                raise TypeError(f"{name}: {error}") from None
            # After an equals sign, a value may start with a dash.
            flags.extend(f"{flag}={value}" for value in values)

    return tuple(flags)
