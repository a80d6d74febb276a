"""Draws a program from its text alone: a tree grows from left to right, so that long names fit."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from matplotlib.figure import Figure

from evarium.evolution.gp.text import tokens
from evarium.lab.studies.charts import GREY
from evarium.protocols.text import printable

MAX_NODES = 300  # the levels that would pass this are cut off
MAX_LEVELS = 30
MAX_LINES = 120
FONT_POINTS = 9
CHARACTER_INCHES, ROW_INCHES = 0.077, 0.27
GAP = 5  # characters between levels


@dataclass
class Box:
    label: str
    children: list["Box"] = field(default_factory=list)
    x: float = 0.0
    y: float = 0.0


def boxes(text: str) -> list[Box]:
    """The trees of an S-expression: one, or with ADFs several."""
    open_boxes = [Box("")]
    text = re.sub(
        r"\(defun (\S+) \(([^()]*)\)", lambda m: f"({m[1]}[{m[2].replace(' ', ',')}]", text
    )
    for before, word in pairwise(["", *(word for word, _ in tokens(text))]):
        if word == ")":
            del open_boxes[max(1, len(open_boxes) - 1) :]
        elif word not in ("(", ""):
            box = Box(printable(word)[:30])
            open_boxes[-1].children.append(box)
            if before == "(":
                open_boxes.append(box)
    return open_boxes[0].children


def tree_figure(text: str) -> Figure:
    roots = boxes(text)
    levels = _levels(roots)
    width = 0.0
    for level in levels:
        for box in level:
            box.x = width
        width += max(len(box.label) for box in level) + GAP
    rows = _place_rows(roots, levels)
    figure = Figure(figsize=(CHARACTER_INCHES * width, ROW_INCHES * (rows + 1)))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-GAP / 2, width - GAP / 2), ylim=(rows, -1))
    axes.set_axis_off()
    for box in (box for level in levels for box in level):
        for child in box.children:
            bend = child.x - GAP / 2
            xs, ys = [box.x, bend, bend, child.x], [box.y, box.y, child.y, child.y]
            axes.plot(xs, ys, color=GREY, linewidth=1)
        frame = {"boxstyle": "round", "fc": "#DCEBF7" if box.children else "#FCEBD5", "ec": GREY}
        style = {"family": "monospace", "size": FONT_POINTS}
        axes.text(
            box.x, box.y, box.label, fontdict=style, va="center", bbox=frame, parse_math=False
        )
    return figure


def _levels(roots: list[Box]) -> list[list[Box]]:
    levels = [roots]
    while below := [child for box in levels[-1] for child in box.children]:
        if len(levels) == MAX_LEVELS or sum(map(len, levels)) + len(below) > MAX_NODES:
            for box in levels[-1]:
                box.label += " ..." * bool(box.children)
                box.children = []
            break
        levels.append(below)
    return levels


def _place_rows(roots: list[Box], levels: list[list[Box]]) -> int:
    """Each leaf gets a row, and each parent the middle of its children's."""
    rows, stack = 0, roots[::-1]
    while stack:
        box = stack.pop()
        stack += box.children[::-1]
        if not box.children:
            box.y, rows = rows, rows + 1
    for box in (box for level in reversed(levels) for box in level if box.children):
        box.y = (box.children[0].y + box.children[-1].y) / 2
    return rows


def text_figure(text: str) -> Figure:
    lines = [line[:160] for line in printable(text).expandtabs(4).splitlines()] or [""]
    lines[MAX_LINES:] = ["..."] * (len(lines) > MAX_LINES)
    width = CHARACTER_INCHES * max(map(len, lines)) + 0.4
    figure = Figure(figsize=(width, 0.16 * len(lines) + 0.4))
    style = {"family": "monospace", "size": FONT_POINTS}
    figure.text(0.2 / width, 0.5, "\n".join(lines), fontdict=style, va="center", parse_math=False)
    return figure
