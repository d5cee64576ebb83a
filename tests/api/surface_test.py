#!/usr/bin/env python3
"""Compares the built project with surface.txt. With --record, it first adds what is new there."""

import struct
import sys
from pathlib import Path

sys.dont_write_bytecode = True
import surface  # noqa: E402

LISTING = Path(__file__).with_name("surface.txt")
PREFACE = "# What programs may rely on: see docs/compatibility.md. `make record-api` adds lines.\n"
GONE = "no longer true, which breaks users (see docs/compatibility.md)"
NEW = "not listed; to promise it, run `make record-api`"


def read_listing():
    sections = [text.splitlines() for text in LISTING.read_text().split("\n## ")[1:]]
    return {title: lines for title, *lines in sections}


def record(listed, found):
    """Lines that no longer hold stay, so that recording cannot hide a break."""
    text = PREFACE
    for title, lines in found.items():
        kept = dict.fromkeys(lines + listed.get(title, []))
        text += "\n".join([f"\n## {title}", *kept]) + "\n"
    LISTING.write_text(text)


def differences(wanted, got, missing=GONE, extra=NEW):
    return [f"{missing}: {line}" for line in sorted(set(wanted) - set(got))] + [
        f"{extra}: {line}" for line in sorted(set(got) - set(wanted))
    ]


def results(listed, found):
    for title, lines in found.items():
        yield title, differences(listed.get(title, []), lines)
    for library in "libvoxgraft", "libvoxgraft-check", "libvoxgraft-mpi":
        path = surface.BUILD / f".libs/{library}.so.0"
        if path.exists() or library != "libvoxgraft-mpi":
            symbols = surface.declared_symbols(library), surface.exported_symbols(path)
            yield f"exports of {library}", differences(*symbols, "not exported", "in no header")
        else:
            yield f"exports of {library} # SKIP needs MPI", []


def main():
    if struct.calcsize("P") != 8 or not (surface.BUILD / ".libs/libvoxgraft.so").exists():
        print("1..0 # SKIP needs the shared library, with pointers of 64 bits")
        return 0
    found = {title: list(dict.fromkeys(part())) for title, part in surface.PARTS.items()}
    if sys.argv[1:] == ["--record"]:
        record(read_listing(), found)
    outcomes = list(results(read_listing(), found))
    for number, (title, faults) in enumerate(outcomes, 1):
        print(f"{'not ok' if faults else 'ok'} {number} - {title}", *faults, sep="\n# ")
    print(f"1..{len(outcomes)}")
    return any(faults for _, faults in outcomes)


sys.exit(main())
