"""Keeping users' text, such as file and class names, from being read as markup."""

import html
import re


def plain(text: str) -> str:
    """For Streamlit's elements, which read Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def chart_text(text: str) -> str:
    """For Plotly, which reads HTML tags and knows only some entities."""
    return html.escape(text, quote=False)
