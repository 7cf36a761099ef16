"""Keep users' text as text. Column names, states and file names all pass through here.

Streamlit reads labels, captions, alerts, tooltips and the options of radios, pills and segmented
controls as Markdown: use `plain`. Plotly reads titles, ticks, legends and hover text as HTML: use
`chart_text` or `chart_labels`. `st.text`, `st.code`, `st.dataframe` and the options of select boxes
show text as it is, and need neither.
"""

import html
import re
from collections.abc import Iterable

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji codes, arrows and bare links are found after escapes are read. An empty span breaks them up.
_REWRITTEN = re.compile(r"(?<=:)(?=\S)|(?<=[-<>~])(?=[-=>])|(?<=www)(?=\.)|(?<=@)", re.IGNORECASE)


def plain(text: object) -> str:
    """Markdown that shows `text` as typed, on one line."""
    pieces = _REWRITTEN.split(" ".join(str(text).split()))
    return ":gray[]".join(_PUNCTUATION.sub(lambda mark: f"&#{ord(mark[0])};", p) for p in pieces)


def chart_text(text: object) -> str:
    """Plotly text that shows `text` as typed. In a hover template, pass it as `customdata`."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def shortened(text: object, width: int) -> str:
    """At most `width` characters. The middle goes, since long names often start alike."""
    whole = str(text)
    if len(whole) <= width:
        return whole
    tail = (width - 1) // 2
    return f"{whole[: width - 1 - tail]}…{whole[-tail:]}"


def chart_labels(names: Iterable[object], width: int = 28) -> list[str]:
    """Short tick labels. Two may come out alike, so use them as `ticktext`, not as categories."""
    return [chart_text(shortened(name, width)) for name in names]


def counted(number: int, noun: str) -> str:
    """Such as "1 edge" or "1,200 edges"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
