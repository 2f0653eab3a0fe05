"""Plotly figures. Streamlit supplies the fonts and backgrounds of the current theme."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from PIL import Image, ImageColor, ImageFilter

from core.evaluation.sweep import Score
from core.neighbors.metrics import METRICS

from .colors import METRIC_COLORS, class_color
from .gallery import data_url
from .text import chart_text

_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "cross", "star")


def show(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def _figure(traces: Sequence[Any], height: int, **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    margin = {"l": 0, "r": 8, "t": 8, "b": 0}
    # Without dragging, a finger on a chart still scrolls the page.
    return go.Figure(
        traces, {"height": height, "margin": margin, "legend": legend, "dragmode": False, **layout}
    )


def class_balance(classes: Sequence[str], counts: np.ndarray) -> go.Figure:
    names, places = [chart_text(name) for name in classes], list(range(len(classes)))
    bars = go.Bar(
        x=places,
        y=counts,
        marker_color=[class_color(label) for label in places],
        customdata=names,
        hovertemplate="%{customdata}: %{y:,}<extra></extra>",
    )
    ticks = {"tickvals": places, "ticktext": names, "showticklabels": len(names) <= 30}
    return _figure([bars], 230, xaxis=ticks, yaxis_title="Images")


def accuracy_curves(every: Sequence[Score], weights: str, winner: Score | None) -> go.Figure:
    """A line for each metric, in a band of one standard deviation over the folds.

    If the winner has the other weighting, its line is added, dotted.
    """
    traces, curves = [], defaultdict(list)
    for score in every:
        curves[score.settings.metric, score.settings.weights].append(score)
    for (metric, votes), scores in curves.items():
        ks, color = [score.settings.k for score in scores], METRIC_COLORS[metric]
        accuracy, spread = (
            np.array([getattr(s, name) for s in scores]) for name in ("accuracy", "spread")
        )
        if votes != weights:
            if winner in scores:
                name, dotted = (
                    f"{METRICS[metric].title}, {votes} votes",
                    {"color": color, "dash": "dot"},
                )
                traces.append(go.Scatter(x=ks, y=accuracy, name=name, mode="lines", line=dotted))
            continue
        if spread.any():
            edge = [*np.minimum(accuracy + spread, 1), *np.maximum(accuracy - spread, 0)[::-1]]
            band = {"fill": "toself", "fillcolor": color, "opacity": 0.14, "mode": "none"}
            traces.append(
                go.Scatter(
                    x=ks + ks[::-1],
                    y=edge,
                    **band,
                    legendgroup=metric,
                    showlegend=False,
                    hoverinfo="skip",
                )
            )
        marker = {
            "symbol": _SYMBOLS[list(METRICS).index(metric)],
            "size": 6 if len(ks) <= 50 else 4,
        }
        line = {"mode": "lines+markers", "line_color": color, "marker": marker}
        traces.append(
            go.Scatter(x=ks, y=accuracy, name=METRICS[metric].title, legendgroup=metric, **line)
        )
    if winner:
        ring = {
            "symbol": "circle-open",
            "size": 18,
            "color": METRIC_COLORS[winner.settings.metric],
            "line_width": 2,
        }
        traces.append(
            go.Scatter(
                x=[winner.settings.k],
                y=[winner.accuracy],
                marker=ring,
                mode="markers",
                name="Best",
                hoverinfo="skip",
            )
        )
    y_axis = {"title": "Validation accuracy", "tickformat": ".1~%", "hoverformat": ".2%"}
    return _figure(
        traces,
        400,
        xaxis_title="Neighbours (k)",
        yaxis=y_axis,
        hovermode="x unified",
        showlegend=True,
    )


def _painted(classes: np.ndarray, count: int) -> Image.Image:
    """The map at four times the size, with borders that run between the steps of its grid."""
    side = 4 * len(classes)
    masks = (Image.fromarray((classes[::-1] == label) * np.uint8(255)) for label in range(count))
    smooth = [
        mask.filter(ImageFilter.GaussianBlur(0.6)).resize((side, side), Image.Resampling.BILINEAR)
        for mask in masks
    ]
    leader, lead = np.zeros((side, side), np.uint8), np.zeros((side, side), np.uint8)
    for label, mask in enumerate(map(np.asarray, smooth)):
        leader[mask > lead] = label
        np.maximum(lead, mask, out=lead)
    image = Image.fromarray(leader)
    image.putpalette(
        [value for label in range(count) for value in ImageColor.getrgb(class_color(label))]
    )
    return image


def regions(
    classes: np.ndarray, extent: float, points: np.ndarray, labels: np.ndarray
) -> go.Figure:
    count = int(labels.max()) + 1
    traces = [
        go.Scatter(
            x=points[labels == label, 0],
            y=points[labels == label, 1],
            name=f"Class {'ABCDEF'[label]}",
            mode="markers",
            marker={
                "color": class_color(label),
                "symbol": _SYMBOLS[label],
                "size": 8,
                "line": {"color": "#14191B", "width": 0.8},
            },
            hoverinfo="name",
        )
        for label in range(count)
    ]
    place = {
        "x": -extent,
        "y": extent,
        "sizex": 2 * extent,
        "sizey": 2 * extent,
        "xref": "x",
        "yref": "y",
    }
    backdrop = {
        "source": data_url(_painted(classes, count)),
        "opacity": 0.33,
        "layer": "below",
        **place,
    }
    axis = {"range": [-extent, extent], "visible": False, "constrain": "domain"}
    x_axis, y_axis = (
        {**axis, "constraintoward": "left"},
        {**axis, "scaleanchor": "x", "constraintoward": "top"},
    )
    return _figure(traces, 560, images=[backdrop], xaxis=x_axis, yaxis=y_axis)
