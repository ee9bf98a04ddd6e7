"""What an expert wants to see beside a finding: the readings, their pattern, and the Shapley ranking."""

import numpy as np
import pandas as pd

from diagnostics.compare.deviations import load_bands
from diagnostics.connect.attribution import Signals, contributions, judge, signals_of
from diagnostics.explain.wording import words_for
from diagnostics.findings import Pattern, Share, Trace
from diagnostics.identify.events import Event
from diagnostics.identify.inquiry import Inquiry
from diagnostics.learning.networks import Learner
from diagnostics.places import Places, Player
from sensors.arrays import Array, Mask
from sensors.units import unit_of

TRACE_POINTS = 300
PATTERN_TAGS = 10
RANKED = 8
FEWEST_ROWS = 48


def present_shift(inquiry: Inquiry, shift: Array) -> Array:
    """[tag]: a shift [cell, tag] where it is strongest, which is where an expert would read it."""
    return shift[_strong_cells(inquiry, shift)].mean(axis=0)


def _strong_cells(inquiry: Inquiry, shift: Array) -> Mask:
    return inquiry.variation.lengths(shift) >= 0.8 * inquiry.variation.clearness(shift)


def telling_tags(inquiry: Inquiry, event: Event) -> list[tuple[str, float]]:
    """One tag for each place and quantity, the most telling first, with the shift that it was seen to make, in SI."""
    others = event.elsewhere
    strong = _strong_cells(inquiry, event.shift)
    fitted, seen = event.shift[strong].mean(axis=0), (inquiry.deviations.values - others)[strong].mean(axis=0)
    score = np.minimum(np.abs(fitted), seen * np.sign(fitted)) / inquiry.variation.own_spread
    by_player: dict[Player, tuple[str, float]] = {}
    for i in np.argsort(-score)[: max(1, (score >= 3).sum())]:
        tag = inquiry.deviations.tags[i]
        by_player.setdefault(inquiry.places.player(tag), (tag, seen[i]))
    return list(by_player.values())


def traces(inquiry: Inquiry, tags: list[str]) -> list[Trace]:
    """At the most usual load only, since load changes would dwarf any fault."""
    samples, bands = inquiry.samples, load_bands(inquiry.samples)
    rows = bands == np.bincount(bands[~inquiry.healthy]).argmax()
    rows &= ~inquiry.healthy if inquiry.reference == "twin unit" else True
    window = max(np.ptp(samples.days[rows]) / TRACE_POINTS, 1e-6)
    group = samples.days[rows] // window
    times = list(samples.times[rows].to_series().groupby(group).mean().dt.round("s"))
    found = []
    for tag in tags:
        unit, residual = unit_of(inquiry.places.plant.sensors[tag]), inquiry.residuals[tag][rows]
        pair = pd.DataFrame({"measured": samples.outputs[tag][rows], "residual": residual}).groupby(group).mean()
        gauge = unit.reference != "absolute"
        shown = unit.change_from_si if gauge else unit.from_si
        measured, expected = (
            [None if np.isnan(value) else float(f"{value:.6g}") for value in shown(values)]
            for values in (pair.measured, pair.measured - pair.residual)
        )
        quiet = residual[inquiry.healthy[rows]].groupby(group[inquiry.healthy[rows]]).mean().std()
        spread = quiet if quiet > 0 else inquiry.variation.own_spread[inquiry.deviations.tags.index(tag)]
        symbol, band = f"{unit.change_symbol} abs" if gauge else unit.symbol, 1.645 * unit.change_from_si(spread)
        found.append(Trace(tag=tag, unit=symbol, times=times, measured=measured, expected=expected, band=band))
    return found


def pattern(inquiry: Inquiry, event: Event) -> Pattern:
    """The deviations that the other events leave, beside what the leading candidates would each give."""
    others = event.elsewhere
    strong, spread = _strong_cells(inquiry, event.shift), inquiry.variation.own_spread
    observed = (inquiry.deviations.values - others)[strong].mean(axis=0) / spread
    fits = [fit for fit, _ in event.lead.chances().values()]
    causes = {}
    for fit in [fits[0], *(fit for fit in fits[1:] if fit.candidate.fault)][:3]:
        whole = (fit.shift if fit.candidate.fault else event.lead.shift) + event.shift - event.lead.shift
        causes[words_for(inquiry.places, fit.candidate, fit.size).title] = whole[strong].mean(axis=0) / spread
    shown = np.argsort(-np.abs([observed, *causes.values()]).max(axis=0))[:PATTERN_TAGS]
    return Pattern(
        tags=[inquiry.deviations.tags[i] for i in shown],
        observed=observed[shown].round(2).tolist(),
        causes={title: values[shown].round(2).tolist() for title, values in causes.items()},
    )


def ranked_tag(inquiry: Inquiry, event: Event) -> str | None:
    """Whose deviation to attribute. For a leak that is its receiving end, if that shows it. A sensor needs none."""
    places, lead = inquiry.places, event.candidate
    tags = [tag for tag, _ in telling_tags(inquiry, event)]
    receiving = [tag for tag in tags if lead.to and places.distance(lead.to, places.home(tag)) <= 1]
    return None if lead.kind == "sensor" else (*(tag for tag in receiving if places.home(tag) != lead.at), *tags)[0]


def rankings(inquiry: Inquiry, tags: list[str], learner: Learner | None, seed: int) -> dict[str, list[Share]]:
    """For each tag, the places whose own deviations account for its deviation, healthy beside present."""
    places, healthy = inquiry.places, inquiry.healthy
    if not tags or (~healthy).sum() < FEWEST_ROWS:
        return {}
    has_healthy = healthy.sum() >= FEWEST_ROWS
    signals = signals_of(places, inquiry.residuals.dropna(axis=1, how="all"), healthy if has_healthy else ~healthy)
    targets = [signals.players.index(places.player(tag)) for tag in tags]
    reads = np.array([[places.distance(places.of(t), place) > 0.5 for place, _ in signals.players] for t in tags])

    def shares(values: Array) -> Array:
        return contributions(values, values[:, targets], reads, learner, seed)[1].mean(axis=0)

    present = shares(signals.values[~healthy])
    before = shares(signals.values[healthy]) if has_healthy else [None] * len(tags)
    rows = zip(tags, before, present, strict=True)
    return {tag: ranked(places, places.home(tag), signals, then, now) for tag, then, now in rows}


def ranked(places: Places, node: str, signals: Signals, healthy: Array | None, present: Array) -> list[Share]:
    rows = []
    for i in np.argsort(-present)[: min(RANKED, max(1, (present >= 0.005).sum()))]:
        verdict, path = judge(places, node, signals.tags[i][0])
        place, measures = signals.players[i]
        before = None if healthy is None else round(max(float(healthy[i]), 0), 3)
        share = round(max(float(present[i]), 0), 3)
        rows.append(
            Share(
                place=place,
                measures=measures,
                tags=signals.tags[i],
                healthy=before,
                present=share,
                path=path,
                verdict=verdict,
            )
        )
    return rows
