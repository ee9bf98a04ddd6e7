"""A study as one web page: its table, each variation's classes, the boundaries and the confusion matrices."""

from collections.abc import Iterator
from html import escape

import numpy as np
import plotly.graph_objects as go
from plotly.colors import qualitative
from plotly.offline import get_plotlyjs
from plotly.subplots import make_subplots

from diagnostics.study.patterns import Boundary, FaultClass, draw
from diagnostics.study.results import Score, Study
from sensors.arrays import Array

_SHOWN = 200  # patterns of each class
_PENS: dict[Boundary, dict[str, object]] = {  # they often coincide, so each must show through the next
    "none": {"color": "lightgrey", "width": 7},
    "line": {"color": "darkorange", "dash": "dash"},
    "spiral": {"color": "navy", "width": 1.5},
}
_STYLE = "body{font-family:sans-serif;max-width:1100px;margin:2em auto}pre{overflow-x:auto}"


def study_page(study: Study) -> str:
    """Self-contained HTML."""
    parts = [f"<h1>Fault classification study</h1><pre>{escape(str(study))}</pre>"]
    for title, figures in _sections(study):
        parts.append(f"<h2>{escape(title)}</h2>")
        for figure in figures:
            figure.update_layout(template="simple_white")
            parts.append(figure.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False}))
    head = f"<meta charset='utf-8'><title>{escape(study.plant)}</title><style>{_STYLE}</style>"
    return f"<!doctype html><html lang='en'>{head}<script>{get_plotlyjs()}</script>{''.join(parts)}</html>"


def classes_figure(score: Score) -> go.Figure:
    """Noisy patterns, seen along the three directions in which they differ most."""
    classes = score.classification.classes
    patterns = draw(classes, score.boundary, _SHOWN, np.random.default_rng(0))
    axes = np.linalg.svd(patterns.reshape(-1, patterns.shape[2]), full_matrices=False)[2][:3]
    seen = np.pad(patterns @ axes.T, [(0, 0), (0, 0), (0, 3 - len(axes))])
    figure, colours = make_subplots(cols=2), qualitative.Dark24
    for number, (fault, points) in enumerate(zip(classes, seen, strict=True)):
        style = {
            "mode": "markers",
            "marker": {"size": 4, "color": colours[number % len(colours)]},
            "legendgroup": number,
        }
        for view in (1, 2):
            dots = go.Scatter(x=points[:, 0], y=points[:, view], name=escape(fault.name), showlegend=view == 1, **style)
            figure.add_trace(dots, row=1, col=view)
            figure.update_yaxes(title=f"Direction {view + 1}", col=view)
    figure.update_xaxes(title="Direction 1, in noise amplitudes")
    return figure.update_layout(title="The classes", height=480)


def boundaries_figure(classes: list[FaultClass]) -> go.Figure:
    """The three boundaries of multiple classes, to scale, in the plane of each one's first two parameters."""
    columns = min(len(classes), 4)
    rows = -(-len(classes) // columns)
    figure = make_subplots(rows, columns, subplot_titles=[escape(fault.name) for fault in classes])
    angles = np.linspace(0, 2 * np.pi, 721)
    for number, fault in enumerate(classes):
        rays = np.zeros((len(angles), len(fault.limits)))
        rays[:, :2] = np.c_[np.cos(angles), np.sin(angles)]
        allowed = ((rays > -1e-9) | fault.two_sided).all(axis=1)
        plane, cell = _in_their_plane(*fault.limits[:2]), {"row": number // columns + 1, "col": number % columns + 1}
        for boundary, pen in _PENS.items():
            x, y = plane @ (rays * (allowed / fault.reach(rays, boundary))[:, None])[:, :2].T
            outline = go.Scatter(x=x, y=y, name=boundary, legendgroup=boundary, showlegend=not number, line=pen)
            figure.add_trace(outline, **cell)
        figure.update_xaxes(title=escape(" and ".join(fault.parameters[:2])), **cell)
        figure.update_yaxes(scaleanchor=f"x{number + 1 if number else ''}", **cell)
    return figure.update_layout(title="The severity boundaries, in noise amplitudes", height=120 + 280 * rows)


def confusion_figure(case: list[Score]) -> go.Figure:
    """Each network's confusion matrix in percent, chosen by a button."""
    names = [escape(name) for name in case[0].confusion.index]
    style = {"x": names, "y": names, "zmin": 0, "zmax": 100, "colorscale": "Blues", "texttemplate": "%{z:.0f}"}
    figure = go.Figure([go.Heatmap(z=100 * s.confusion.to_numpy(), visible=s is case[0], **style) for s in case])
    buttons = [
        {"label": f"{s.network} {s.pav:.3f}", "method": "restyle", "args": [{"visible": [o is s for o in case]}]}
        for s in case
    ]
    return figure.update_layout(
        title="Diagnoses, in percent of each true class",
        xaxis={"title": "Diagnosed", "type": "category"},
        yaxis={"title": "True", "type": "category", "autorange": "reversed"},
        updatemenus=[
            {"type": "buttons", "direction": "right", "buttons": buttons, "x": 1, "y": 1, "yanchor": "bottom"}
        ],
        height=300 + 22 * len(names),
    )


def _in_their_plane(first: Array, second: Array) -> Array:
    """Two vectors as the columns of a 2 by 2 matrix, with the first along the x axis."""
    length = np.linalg.norm(first)
    along = second @ first / length if length else 0.0
    return np.array([[length, along], [0, np.sqrt(np.maximum(0, second @ second - along**2))]])


def _sections(study: Study) -> Iterator[tuple[str, list[go.Figure]]]:
    outlined = None
    for case in study.cases():
        one, figures = case[0].classification, [classes_figure(case[0]), confusion_figure(case)]
        if one is not outlined and (multiple := [fault for fault in one.classes if len(fault.limits) > 1]):
            figures.insert(1, boundaries_figure(multiple))
        outlined = one
        yield f"Variation {one.name}, boundary {case[0].boundary}. {one.description}", figures
