"""Draws the table of peers in docs/performance.md as a chart, and prints it as SVG."""

import math
import sys
from itertools import dropwhile, takewhile
from pathlib import Path

LEFT, DECADE, TOP, ROW = 170, 120, 56, 20
SHORTEST, DECADES = 0.1, 5
OURS, PEER, RULE = "#0b6bcb", "#8a8f98", "#e2e4e8"


def read_rows(page):
    lines = dropwhile(lambda line: "| Peer |" not in line, page.splitlines())
    head, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in takewhile(bool, lines)
    )
    return [dict(zip(head, row, strict=True)) for row in rows]


def place(milliseconds):
    return round(LEFT + DECADE * math.log10(float(milliseconds) / SHORTEST))


def label(x, y, words, anchor="start"):
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{words}</text>'


def dot(x, y, colour):
    return f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>'


def draw(rows):
    width, bottom = LEFT + DECADE * DECADES + 30, TOP + ROW * len(rows)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 24}" '
        'font-family="sans-serif" font-size="12">'
    )
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield dot(LEFT, 20, OURS) + label(LEFT + 10, 20, "Voxgraft")
    yield dot(LEFT + 90, 20, PEER) + label(LEFT + 100, 20, "the fastest peer, and our lead over it")
    for decade in range(DECADES + 1):
        time = SHORTEST * 10**decade
        yield f'<path d="M{place(time)} {TOP - 14}V{bottom - 6}" stroke="{RULE}"/>'
        yield label(place(time), bottom + 6, f"{time:g} ms", "middle")
    for number, row in enumerate(rows):
        y, ours, peer = TOP + ROW * number, place(row["ms"]), place(row["Its ms"])
        yield label(LEFT - 10, y, row["Case"].split("`")[1], "end")
        yield f'<path d="M{ours} {y}H{peer}" stroke="{PEER}"/>'
        yield dot(peer, y, PEER) + dot(ours, y, OURS)
        yield label(peer + 10, y, f"{row['Peer']}, {row['Times as fast']}&#215;")
    yield "</svg>"


print(*draw(read_rows(Path(sys.argv[1]).read_text(encoding="utf-8"))), sep="\n")
