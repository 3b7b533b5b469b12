"""An emulated terminal's screen as a PNG. It needs `rsvg-convert`, JetBrains Mono and Noto Sans CJK."""

import subprocess
from html import escape
from itertools import groupby

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 10
FONTS = "JetBrains Mono, DejaVu Sans Mono, Noto Sans Mono CJK SC, monospace"
BARS = "▁▂▃▄▅▆▇█"


def colour(value, default):
    is_hex = len(value) == 6 and all(digit in "0123456789abcdef" for digit in value)
    return default if value == "default" else f"#{value}" if is_hex else value.removeprefix("bright")


def colours(cell):
    pair = colour(cell.fg, "#d5d9e2"), colour(cell.bg, "#12151c")
    return pair[::-1] if cell.reverse else pair


def box(x, y, width, height, fill):
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>'


def glyph(cell, x, y):
    ink = colours(cell)[0]
    if cell.data in BARS:  # drawn, so that they meet whatever the font
        height = round(CELL_HEIGHT * (BARS.index(cell.data) + 1) / 8)
        return box(x, y + CELL_HEIGHT - height, CELL_WIDTH, height, ink)
    style = ' font-weight="bold"' * cell.bold + ' text-decoration="underline"' * cell.underscore
    return f'<text x="{x}" y="{y + 14}" fill="{ink}"{style}>{escape(cell.data)}</text>'


def save_picture(screen, path):
    width, height = screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN
    grounds, glyphs = [box(0, 0, width, height, colours(screen.buffer[1][0])[1])], []
    for line in range(screen.lines):
        cells = [screen.buffer[line][column] for column in range(screen.columns)]
        x, y = MARGIN, MARGIN + line * CELL_HEIGHT
        glyphs += [glyph(cell, x + n * CELL_WIDTH, y) for n, cell in enumerate(cells) if cell.data.strip()]
        for fill, run in groupby(colours(cell)[1] for cell in cells):
            size = len(list(run)) * CELL_WIDTH
            grounds.append(box(x, y, size, CELL_HEIGHT, fill))
            x += size
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'font-family="{FONTS}" font-size="15">{"".join(grounds + glyphs)}</svg>'
    )
    subprocess.run(["rsvg-convert", "--output", str(path)], input=svg.encode(), check=True)
