"""A finding's life: what each run and each review does to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self

from diagnostics.findings import LEAST_JUDGED, Diagnosis, Evidence, Finding, Span
from diagnostics.phrases import counted
from twin.store.matching import grown, named_by_physics

Status = Literal["open", "confirmed", "rejected", "resolved"]
Course = Literal["new", "worse", "steady", "cleared"]
Review = Literal["confirm", "reject", "resolve", "reopen"]
Event = tuple[str, str]  # an action for the history, and its note

REVIEWS: dict[Review, Status] = {"confirm": "confirmed", "reject": "rejected", "resolve": "resolved", "reopen": "open"}


@dataclass
class Life:
    """One cause on one plant. `first_seen` and `last_seen` are the times of runs, and the other times are of data."""

    plant: str
    run: int  # the last that saw it
    first_seen: datetime
    last_seen: datetime
    latest: Finding
    baseline: Finding  # as last called new or worse, or as rejected: slow growth adds up against this
    status: Status = "open"
    course: Course = "new"
    since: datetime | None = None  # a healthy period that ends after this holds the fault, and so hides it
    as_of: datetime | None = None  # the end of the newest data that judged it
    repaired: datetime | None = None
    healthy_until: datetime | None = None  # the end of the healthy period that the repair began

    @classmethod
    def begin(cls, finding: Finding, diagnosis: Diagnosis, run: int, now: datetime) -> Self:
        life = cls(diagnosis.plant, run, now, now, finding, finding)
        life._record(finding, diagnosis, run, now)
        life.baseline = life.latest
        return life

    @property
    def present(self) -> bool:
        return self.course != "cleared" and self.status != "resolved"

    def is_ahead_of(self, diagnosis: Diagnosis) -> bool:
        """A look back at an old record says nothing about the finding today."""
        return bool(self.as_of and diagnosis.tested and diagnosis.tested[1] < self.as_of)

    def see(self, finding: Finding, diagnosis: Diagnosis, run: int, now: datetime) -> list[Event]:
        """A later run has found it again."""
        events = [("renamed", f"Was: {self.latest.title}")] if finding.identity != self.latest.identity else []
        worse = grown(self.baseline, finding) or (self.status != "rejected" and grown(self.latest, finding))
        if self.course == "cleared":
            self.course = "new"
            events.append(("came back", ""))
        else:
            self.course = "worse" if worse else "steady"
            events += [("worsened", "")] if worse else []
        if reason := self._reason_to_reopen(finding, diagnosis, worse):
            self.status = "open"
            events.append(("reopened", reason))
            if self.healthy_until and not (finding.onset and finding.onset >= self.healthy_until):
                self.repaired = self.healthy_until = None  # the repair did not hold, so that period was not healthy
        previous = self.latest
        self._record(finding, diagnosis, run, now)
        if self.status != "rejected" and (self.course != "steady" or previous.identity != finding.identity):
            self.baseline = self.latest
        return events

    def hidden_in(self, diagnosis: Diagnosis) -> str | None:
        """Why a run that did not find it could not have, if so."""
        if self.status == "resolved":
            return None
        if diagnosis.judged_share < LEAST_JUDGED:
            return "too little of the time could be judged"
        if self.since and any(end > self.since for _, end in diagnosis.healthy):
            return "it was already there in this run's healthy period"
        witnesses = [self.latest.at, *(trace.tag for trace in self.latest.evidence.traces)]
        return next((f"{tag} was left out" for tag in witnesses if tag in diagnosis.quality.left_out), None)

    def clear(self, diagnosis: Diagnosis) -> list[Event]:
        events = [] if self.course == "cleared" else [("cleared", "")]
        self.course = "cleared"
        self.as_of = diagnosis.tested[1] if diagnosis.tested else self.as_of
        return events

    def review(self, action: Review, healthy: Span | None) -> None:
        taken_back = self.status == "resolved" and action != "resolve"
        if healthy or taken_back:
            self.repaired, self.healthy_until = healthy or (None, None)
        self.status = REVIEWS[action]
        if action == "reject":
            self.baseline = self.latest

    def _reason_to_reopen(self, finding: Finding, diagnosis: Diagnosis, worse: bool) -> str | None:
        if self.status == "rejected" and worse:
            return "It has grown since it was rejected."
        if self.status == "rejected" and named_by_physics(self.baseline, finding):
            return f"It was rejected as a {self.baseline.kind}, and physics now shows a {finding.kind}."
        # A growing record still holds the weeks before a repair, which show as a fading fault.
        if self.status == "resolved" and finding.trend != "fading":
            marks = [mark for mark in (self.as_of, self.repaired) if mark]
            if not diagnosis.tested or all(diagnosis.tested[1] > mark for mark in marks):
                return "It was resolved, but newer data still show it."
        return None

    def _record(self, finding: Finding, diagnosis: Diagnosis, run: int, now: datetime) -> None:
        # The run keeps the evidence. All that is needed here is which tag showed the finding best.
        bare: dict[str, list[float]] = {"times": [], "measured": [], "expected": []}
        witness = Evidence(traces=[trace.model_copy(update=bare) for trace in finding.evidence.traces[:1]])
        self.latest = finding.model_copy(update={"evidence": witness})
        self.run, self.last_seen = run, now
        start, self.as_of = diagnosis.tested or (None, None)
        self.since = max(filter(None, [finding.onset or start, *(end for _, end in diagnosis.healthy)]), default=None)


def as_reviewed(diagnosis: Diagnosis, statuses: Mapping[int | None, Status]) -> tuple[Diagnosis, list[Finding]]:
    """A stored diagnosis with today's statuses, and apart from it the rejected findings that it no longer shows."""
    found = [finding.model_copy(update={"status": statuses[finding.id]}) for finding in diagnosis.findings]
    shown = [finding for finding in found if finding.status != "rejected"]
    rejected = [finding for finding in found if finding.status == "rejected"]
    reviewed = diagnosis.model_copy(update={"findings": shown})
    if rejected:
        quiet = [f"Finding {f.id} ({f.title}) was rejected, and stays quiet unless it grows." for f in rejected]
        reviewed.notes = [*diagnosis.notes, *quiet]
    if rejected and diagnosis.verdict == "findings":
        if not shown:
            reviewed.verdict = "nothing_found" if diagnosis.judged_share >= LEAST_JUDGED else "cannot_judge"
        reviewed.summary = _summary(reviewed, len(rejected))
    return reviewed, rejected


def _summary(diagnosis: Diagnosis, rejected: int) -> str:
    """The run's own summary counts findings that are no longer shown."""
    share = f"{diagnosis.judged_share:.0%} of the running time under test"
    apart = f"apart from {counted(rejected, 'finding')} that an expert rejected"
    if diagnosis.verdict == "cannot_judge":
        return f"Only {share} could be judged, and nothing showed in it, {apart}."
    found = counted(len(diagnosis.findings), "finding") if diagnosis.findings else "Nothing found"
    return f"{found} in {share}, {apart}."
