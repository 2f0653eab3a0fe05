"""Plotly figures. Streamlit supplies the fonts and backgrounds of the current theme."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from PIL import Image, ImageColor, ImageFilter

from core.evaluation.leaderboard import Leaderboard, Score
from core.evaluation.scores import CRITERIA, Estimate
from core.features import FEATURES
from core.neighbors.metrics import METRICS
from core.settings import Settings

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


def _band(
    xs: list[int], lows: list[float], highs: list[float], color: str, group: str
) -> dict[str, Any]:
    edge = {"x": xs + xs[::-1], "y": np.clip(highs + lows[::-1], 0, 1), "mode": "none"}
    look = {"fill": "toself", "fillcolor": color, "opacity": 0.13}
    return {**edge, **look, "legendgroup": group, "showlegend": False, "hoverinfo": "skip"}


def _line(xs: list[int], estimates: Sequence[Estimate], name: str, **look: Any) -> dict[str, Any]:
    hover = {"text": list(map(str, estimates)), "hovertemplate": "%{text}"}
    return {"x": xs, "y": [each.value for each in estimates], "name": name, **hover, **look}


def _score_axis(criterion: str) -> dict[str, str]:
    return {
        "title": CRITERIA[criterion].capitalize(),
        "tickformat": ".1~%",
    }


def has_spread(board: Leaderboard) -> bool:
    return board.criterion == "accuracy" and any(len(s.fold_accuracies) > 1 for s in board.scores)


def _curves(board: Leaderboard) -> Iterator[tuple[Settings, str, list[int], list[Score]]]:
    """Each curve's first setting, name, values of k and scores."""
    named = len({score.settings.features for score in board.scores}) > 1
    for _, group in itertools.groupby(board.scores, lambda score: replace(score.settings, k=0)):
        scores = list(group)
        first = scores[0].settings
        name = f"{first.features}, " * named + METRICS[first.metric].title
        yield first, name, [score.settings.k for score in scores], scores


def score_curves(board: Leaderboard, weights: str, training: Leaderboard | None) -> go.Figure:
    """A line for each metric and kind of features. The winner's is there whatever its weighting."""
    traces, winner = [], board.best if board.finished else None
    for first, name, ks, scores in _curves(board):
        color, estimates = (
            METRIC_COLORS[first.metric],
            [score.by(board.criterion) for score in scores],
        )
        if first.weights == weights:
            lows, highs = [each.low for each in estimates], [each.high for each in estimates]
            if has_spread(board):
                lows, highs = (
                    [s.accuracy.value + sign * s.spread for s in scores] for sign in (-1, 1)
                )
            marker = {
                "symbol": _SYMBOLS[list(FEATURES).index(first.features)],
                "size": 6 if len(ks) <= 50 else 4,
            }
            traces.append(_band(ks, lows, highs, color, name))
            traces.append(
                _line(
                    ks,
                    estimates,
                    name,
                    mode="lines+markers",
                    line={"color": color},
                    marker=marker,
                    legendgroup=name,
                )
            )
        elif winner in scores:
            traces.append(
                _line(
                    ks,
                    estimates,
                    f"{name}, {first.weights} votes",
                    mode="lines",
                    line={"color": color, "dash": "dot"},
                )
            )
    for first, name, ks, scores in _curves(training) if training else ():
        estimates, dashed = (
            [score.by(board.criterion) for score in scores],
            {"color": METRIC_COLORS[first.metric], "dash": "dash"},
        )
        traces.append(
            _line(
                ks,
                estimates,
                f"{name}, training",
                mode="lines",
                line=dashed,
                legendgroup=name,
                showlegend=False,
            )
        )
    if winner:
        ring = {
            "symbol": "circle-open",
            "size": 18,
            "color": METRIC_COLORS[winner.settings.metric],
            "line": {"width": 2},
        }
        traces.append(
            _line(
                [winner.settings.k],
                [winner.by(board.criterion)],
                "Best",
                mode="markers",
                marker=ring,
            )
        )
    return _figure(
        traces,
        360,
        xaxis_title="Neighbours (k)",
        yaxis=_score_axis(board.criterion),
        hovermode="x unified",
        showlegend=True,
    )


def learning_curve(curve: Mapping[int, Estimate], criterion: str) -> go.Figure:
    sizes, estimates, color = list(curve), list(curve.values()), METRIC_COLORS["l1"]
    band = _band(
        sizes, [each.low for each in estimates], [each.high for each in estimates], color, ""
    )
    line = _line(sizes, estimates, "", mode="lines+markers", line={"color": color})
    x_axis = {"title": "Training images", "type": "log", "tickvals": sizes, "tickformat": ","}
    return _figure([band, line], 320, xaxis=x_axis, yaxis=_score_axis(criterion), showlegend=False)


def similarity(places: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> go.Figure:
    """Each point carries its number, for selections. Many classes share one trace and no legend."""
    present, traces = np.unique(labels), []
    groups = (
        [np.flatnonzero(labels == label) for label in present]
        if len(present) <= 30
        else [np.arange(len(labels))]
    )
    for members in groups:
        names = [chart_text(classes[label]) for label in labels[members]]
        colors = [class_color(label) for label in labels[members]]
        marker = {"color": colors if len(groups) == 1 else colors[0], "size": 6, "opacity": 0.8}
        hover = {
            "text": names,
            "hovertemplate": "%{text}<extra></extra>",
            "customdata": members.tolist(),
        }
        traces.append(
            {
                "x": places[members, 0],
                "y": places[members, 1],
                "name": names[0],
                "mode": "markers",
                "marker": marker,
                **hover,
            }
        )
    return _figure(
        traces,
        520,
        xaxis_visible=False,
        yaxis_visible=False,
        dragmode="select",
        showlegend=len(groups) > 1,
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
