"""Plotly figures that sum up a batch or a training run."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from plotly import graph_objects as go

from ralign.chem.drawing import ATTENTION_COLOUR, css_colour

_BLUE = css_colour(ATTENTION_COLOUR)


def histogram(title: str, values: ArrayLike) -> go.Figure:
    numbers = np.asarray(values, float)
    counts, edges = np.histogram(numbers[~np.isnan(numbers)], 20)
    return _figure([go.Bar(x=(edges[1:] + edges[:-1]) / 2, y=counts, marker_color=_BLUE)], title, "rows")


def loss_chart(losses: Sequence[float]) -> go.Figure:
    return _figure(
        [go.Scatter(y=losses, mode="lines", line_color=_BLUE)], "step, network after network", "training loss"
    )


def parity_chart(points: Sequence[tuple[float, float]]) -> go.Figure:
    measured, predicted = zip(*points, strict=True)
    ends = [min(measured + predicted), max(measured + predicted)]
    diagonal = go.Scatter(x=ends, y=ends, mode="lines", line={"color": "#b8bec6", "width": 1}, hoverinfo="skip")
    dots = go.Scatter(x=measured, y=predicted, mode="markers", marker_color=_BLUE, opacity=0.7, hoverinfo="x+y")
    return _figure([diagonal, dots], "measured", "predicted, with that row held out").update_layout(height=420)


def _figure(traces: list[object], across: str, up: str) -> go.Figure:
    margin = {"l": 10, "r": 10, "t": 20, "b": 10}
    return go.Figure(
        traces, {"xaxis_title": across, "yaxis_title": up, "height": 300, "margin": margin, "showlegend": False}
    )
