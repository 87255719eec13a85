"""Gathers the licences of the crates and fonts in the program, which must accompany a copy of it.

    python scripts/third-party-licences.py TARGET OUTPUT

Needs Cargo. A text that several crates share is written once.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice|^ofl|^ufl", re.IGNORECASE)
SOURCE_ENDINGS = {".rs", ".c", ".h", ".py", ".toml", ".yml"}
RULE = "=" * 100


def cargo(*arguments: str) -> str:
    return subprocess.run(
        ["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


def linked_crates(target: str) -> list[dict[str, Any]]:
    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}

    crates = []
    for package in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]:
        is_own = package["source"] is None
        if not is_own and (package["name"], f"v{package['version']}") in linked:
            crates.append(package)
    return crates


def is_licence(file: Path) -> bool:
    if not file.is_file() or file.suffix in SOURCE_ENDINGS:
        return False

    is_beside_fonts = file.parent.name == "fonts" and file.suffix == ".txt"
    return is_beside_fonts or LICENCE_FILE.search(file.name) is not None


def licence_texts(crate: dict[str, Any]) -> list[str]:
    folder = Path(crate["manifest_path"]).parent
    files = sorted(file for file in folder.rglob("*") if is_licence(file))
    return [file.read_text(encoding="utf-8", errors="replace").strip() for file in files]


def main(target: str, output: str) -> None:
    lines = ["gpulanes contains these crates, under their own licences. The texts that they come with follow.", ""]
    crates_by_text: dict[str, list[str]] = {}

    for crate in linked_crates(target):
        name = f"{crate['name']} {crate['version']}"
        lines.append(f"{name}: {crate['license'] or 'see below'} {crate['repository'] or ''}".rstrip())

        for text in dict.fromkeys(licence_texts(crate)):
            crates_by_text.setdefault(text, []).append(name)

    for text, names in crates_by_text.items():
        lines.extend(["", RULE, ", ".join(names), RULE, "", text])

    Path(output).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
