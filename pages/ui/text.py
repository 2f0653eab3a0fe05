"""Keeping users' text, such as file and class names, from being read as markup."""

import html
import re


def plain(text: str) -> str:
    """For Streamlit's elements, which read Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def chart_text(text: str) -> str:
    """For Plotly, which reads HTML tags and knows only some entities."""
    return html.escape(text, quote=False)


def duration(seconds: float) -> str:
    for unit, length in ("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3):
        if seconds >= length * 0.995:
            return f"{seconds / length:.{int(seconds < 9.95 * length)}f} {unit}"
    return f"{seconds * 1e6:.{int(seconds < 1e-5)}f} µs"


def file_size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:,.1f} kB"
