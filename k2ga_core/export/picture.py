"""SVG and PNG: Graphviz's drawing, with a legend under it."""

import math
import re
from importlib.metadata import distribution

import networkx as nx
lazy import resvg_py

from k2ga_core.export.layout import dot_source
from k2ga_core.export.style import FONT, HUB_COLOURS, LIGHT, Stroke, hub_colours, legend, strokes
from k2ga_core.graph.graphviz import run_graphviz

LEGEND_WIDTH, LEGEND_LINE = 420, 22
SHARPNESS = 2
MOST_PIXELS = 20_000_000
MOST_SIDE = 16_000
# The font that pictures use ships with matplotlib, so a machine needs none of its own.
FONT_FILE = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"


def svg(graph: nx.DiGraph) -> bytes:
    return _drawing(graph)[0].encode()


def png(graph: nx.DiGraph) -> bytes:
    text, width, height = _drawing(graph)
    zoom = min(SHARPNESS, math.sqrt(MOST_PIXELS / width / height), MOST_SIDE / max(width, height))
    return resvg_py.svg_to_bytes(
        svg_string=text,
        zoom=zoom,
        font_files=[str(distribution("matplotlib").locate_file(FONT_FILE))],
        skip_system_fonts=text.isascii(),
    )


def legend_svg(graph: nx.DiGraph) -> str:
    """The legend alone, to put in a page."""
    shapes, height = _legend(graph)
    return f'<svg width="{LEGEND_WIDTH}" height="{height}">{shapes}</svg>'


def _drawing(graph: nx.DiGraph) -> tuple[str, int, int]:
    drawn = run_graphviz(dot_source(graph), "svg").decode()
    box, _, body = drawn.partition('viewBox="')[2].partition(">")
    inner_width, inner_height = map(float, box.partition('"')[0].split()[2:])
    # Comments and tooltips hold only the made-up ids.
    body = re.sub(r"<!--.*?-->\n|<title>.*?</title>\n|</svg>", "", body)
    body = body.replace(f'font-family="{FONT}"', f'font-family="{FONT}, Verdana, sans-serif"')
    shapes, legend_height = _legend(graph)
    scale = max(1, inner_width / 1500, inner_height / 1500)
    width = math.ceil(max(inner_width, LEGEND_WIDTH * scale))
    height = math.ceil(inner_height + legend_height * scale)
    text = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">\n'
        f'<rect width="100%" height="100%" fill="{LIGHT.background}"/>\n'
        f'<g transform="translate({(width - inner_width) / 2:.1f})">{body}</g>\n'
        f'<g transform="translate(0 {inner_height}) scale({scale:.3f})">{shapes}</g>\n</svg>\n'
    )
    return text, width, height


def _legend(graph: nx.DiGraph) -> tuple[str, int]:
    lines = [(_sample(stroke), meaning) for stroke, meaning in legend(strokes(graph))]
    if hub_colours(graph):
        dashes = "".join(
            f'<path d="M{10 * i} 0h10" stroke="{colour}" stroke-width="3"/>'
            for i, colour in enumerate(HUB_COLOURS[:4])
        )
        lines.append((dashes, "Coloured: it belongs to the node with that outline"))
    shapes = "".join(
        f'<g transform="translate(18 {(number + 0.6) * LEGEND_LINE:.0f})">{sample}'
        f'<text x="52" y="4.5" font-family="{FONT}, Verdana, sans-serif" font-size="12" '
        f'fill="{LIGHT.text}">{meaning}</text></g>'
        for number, (sample, meaning) in enumerate(lines)
    )
    return shapes, len(lines) * LEGEND_LINE + 12


def _sample(stroke: Stroke) -> str:
    colour = stroke.colour()
    end = 32 if stroke.head else 40
    return (
        f'<path d="M0 0H{end}" stroke="{colour}" stroke-width="{stroke.width}"/>'
        + (f'<path d="M30 -4.5L41 0L30 4.5z" fill="{colour}"/>' if stroke.head else "")
        + (f'<circle cx="4" r="4" fill="{colour}"/>' if stroke.required else "")
    )
