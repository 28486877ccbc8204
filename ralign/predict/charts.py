"""Plotly figures. Their colours read under every common colour blindness."""

from collections.abc import Sequence
from html import escape

import numpy as np
from numpy.typing import NDArray
from plotly import graph_objects as go
from plotly.subplots import make_subplots

from ralign.chem.alignment import Alignment
from ralign.chem.drawing import ATTENTION_COLOUR, css_colour
from ralign.chem.graph import symbol_of
from ralign.chem.groups import groups_of
from ralign.nn.reaction_map import UNNAMED, reaction_map
from ralign.predict.attention import Explanation
from ralign.predict.embeddings import Projection
from ralign.predict.screen import Screen

COLOURINGS = ("Side", "Centre", "Element")

# Okabe and Ito's colours, then Tol's.
_COLOURS = [
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#56b4e9",
    "#332288",
    "#999933",
    "#882255",
    "#44aa99",
]
_GREY = "#c4c9d0"
_ATOMS_PER_SMALL_PANEL = 150
_SCALE = ["white", css_colour(ATTENTION_COLOUR)]
_MARGIN = {"l": 10, "r": 10, "t": 30, "b": 10}


def screen_chart(screen: Screen) -> go.Figure:
    heatmap = go.Heatmap(
        z=[[round(cell.value) for cell in row] for row in screen.cells],
        x=[escape(name) if screen.roles[1] else "" for name in screen.columns],
        y=list(map(escape, screen.rows)),
        text=[[cell.interval for cell in row] for row in screen.cells],
        texttemplate="%{z}",
        hovertemplate="%{y}, %{x}: %{z}% (%{text})<extra></extra>",
        colorscale=_SCALE,
        zmin=0,
        zmax=100,
        colorbar={"title": "yield, %"},
        xgap=2,
        ygap=2,
    )
    axes = {"xaxis": {"side": "top", "type": "category"}, "yaxis": {"autorange": "reversed", "type": "category"}}
    return go.Figure(heatmap, {"height": max(90 + 32 * len(screen.rows), 240), "margin": _MARGIN, **axes})


def attention_matrix(explanation: Explanation, layer: int | None, head: int | None) -> go.Figure:
    """Components against atoms, for each kind of head."""
    figure = make_subplots(
        2, 1, shared_xaxes=True, subplot_titles=("Reaction-centre heads", "Other heads"), vertical_spacing=0.2
    )
    labels, names = atom_names(explanation.alignment), list(explanation.weights)
    found = [explanation.attention(name, layer, head) for name in names]
    for row, weights in enumerate(([a.centre_heads for a in found], [a.other_heads for a in found]), 1):
        heatmap = go.Heatmap(z=weights, x=labels, y=list(map(escape, names)), coloraxis="coloraxis", ygap=1)
        figure.add_trace(heatmap.update(hovertemplate="%{y} on %{x}: %{z:.0%}<extra></extra>"), row, 1)
    ticks = [label.split()[0] for label in labels] if len(labels) <= 120 else []
    figure.update_xaxes(tickvals=labels[: len(ticks)], ticktext=ticks, tickfont_size=9)
    figure.update_xaxes(title="reactant atoms | product atoms", row=2)
    figure.update_yaxes(autorange="reversed", type="category")
    figure.add_vline(explanation.alignment.product_start - 0.5, line_width=1)
    scale = {"colorscale": _SCALE, "cmin": 0, "colorbar": {"tickformat": ".0%"}}
    return figure.update_layout(coloraxis=scale, height=190 + 52 * len(names), margin=_MARGIN)


def embedding_chart(
    alignment: Alignment, projections: dict[str, Projection], layers: Sequence[int], colouring: str, height: int
) -> go.Figure:
    """One layer with the encoders side by side, or several layers with a row for each encoder."""
    panels = [(title, each, layer) for title, each in projections.items() for layer in layers]
    columns = len(layers) if len(layers) > 1 else len(panels)
    titles = [
        f"{title}, {f'layer {layer}' if layer else 'input'} ({each.pair_distances[layer]:.2f})"
        for title, each, layer in panels
    ]
    figure = make_subplots(
        len(panels) // columns, columns, subplot_titles=titles, horizontal_spacing=0.02, vertical_spacing=0.1
    )
    names, kinds = np.array(atom_names(alignment)), np.array(_kinds(alignment, colouring))
    symbols = np.where(np.arange(len(names)) < alignment.product_start, "circle", "diamond")
    is_drawn = _sampled(alignment) if len(layers) > 1 else np.ones(len(names), bool)
    pairs = [(i, j) for i, j in enumerate(alignment.partner) if i < j and is_drawn[i]]
    traces, places = [], list[int]()
    for place, (_, projection, layer) in enumerate(panels):
        x, y = projection.points[layer].round(3).T
        ends = [[value for i, j in pairs for value in (float(axis[i]), float(axis[j]), None)] for axis in (x, y)]
        line = {"color": _GREY, "width": 1}
        traces.append(go.Scatter(x=ends[0], y=ends[1], mode="lines", line=line, hoverinfo="skip", showlegend=False))
        for number, kind in enumerate(sorted(set(kinds))):
            chosen = (kinds == kind) & is_drawn
            marker = {
                "color": _COLOURS[number % len(_COLOURS)],
                "symbol": symbols[chosen],
                "size": 5 + 5 // len(layers),
            }
            points = go.Scatter(x=x[chosen], y=y[chosen], mode="markers", marker=marker, hovertext=names[chosen])
            traces.append(
                points.update(name=kind, legendgroup=kind, showlegend=not place, hoverinfo="text", opacity=0.8)
            )
        places += [place] * (len(traces) - len(places))
    figure.add_traces(traces, [each // columns + 1 for each in places], [each % columns + 1 for each in places])
    frame = {"showticklabels": False, "showgrid": False, "zeroline": False, "showline": True, "mirror": True}
    figure.update_xaxes(frame).update_yaxes(frame).update_annotations(font_size=13, yshift=5)
    return figure.update_layout(height=height, margin=_MARGIN)


def map_chart(place: tuple[float, float]) -> go.Figure:
    """A point's custom data is its number on the map."""
    points = reaction_map().points
    common = points["type"][points["type"] != UNNAMED].value_counts().index[: len(_COLOURS)]
    kinds, figure = points["type"].where(points["type"].isin(common), "other"), go.Figure()
    for kind, colour in zip(["other", *common], [_GREY, *_COLOURS], strict=False):
        part = points[kinds == kind]
        trace = go.Scattergl(
            x=part["x"], y=part["y"], customdata=part.index.tolist(), hovertext=part["type"], mode="markers"
        )
        figure.add_trace(
            trace.update(
                name=kind.partition(" (")[0],
                marker={"color": colour, "size": 4},
                hoverinfo="text",
                unselected_marker_opacity=0.8,
            )
        )
    star = {"symbol": "star", "size": 20, "color": "black", "line": {"color": "white", "width": 1.5}}
    figure.add_trace(
        go.Scattergl(
            x=place[:1],
            y=place[1:],
            mode="markers",
            marker=star,
            name="your reaction",
            hoverinfo="name",
            unselected_marker_opacity=1,
        )
    )
    axis = {"visible": False}
    return figure.update_layout(height=560, margin=_MARGIN, xaxis=axis, yaxis=axis, legend_itemsizing="constant")


def atom_names(alignment: Alignment) -> list[str]:
    """For example: Br4 of the reactant's aryl bromide."""
    groups, start = {i: group.name for group in groups_of(alignment) for i in group.atoms}, alignment.product_start
    return [
        f"{symbol_of(atom.element)}{i - start * (i >= start)} of the {side}'s {groups[i]}"
        for i, (atom, side) in enumerate(zip(alignment.atoms, _kinds(alignment, "Side"), strict=True))
    ]


def _sampled(alignment: Alignment) -> NDArray[np.bool_]:
    """The centre, and of a large reaction only every so many mapped pairs: each point costs the browser time."""
    step = len(alignment.atoms) // _ATOMS_PER_SMALL_PANEL + 1
    return np.array([i in alignment.centre or min(i, twin) % step == 0 for i, twin in enumerate(alignment.partner)])


def _kinds(alignment: Alignment, colouring: str) -> list[str]:
    if colouring == "Element":
        return [symbol_of(atom.element) for atom in alignment.atoms]
    if colouring == "Centre":
        return ["in the centre" if i in alignment.centre else "elsewhere" for i in range(len(alignment.atoms))]
    return ["reactant" if i < alignment.product_start else "product" for i in range(len(alignment.atoms))]
