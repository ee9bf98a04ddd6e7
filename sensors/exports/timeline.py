"""The time of each row of a table."""

from collections.abc import Callable
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sensors.arrays import Mask, Rows, Times
from sensors.dates import NAT, is_believable, parse_stamps
from sensors.errors import InputError
from sensors.exports.body import Body
from sensors.exports.layout import Clock, Layout
from sensors.limits import DOUBTFUL_SHARE
from sensors.numbers import as_text
from sensors.tags import TagList
from sensors.times import stated_in_utc, to_utc, zone_named


class Timeline:
    def __init__(self, body: Body, layout: Layout, clock: Clock, tags: TagList, note: Callable[[str], None]) -> None:
        self._note, self._repeated_hour = note, tags.export.repeated_hour
        local = tags.export.timezone or tags.timezone
        self._zone = zone_named(clock.zone, local) or ZoneInfo(local)
        cells = body.cells(clock.column)
        if clock.time_of_day is not None:
            days = pc.replace_substring_regex(as_text(cells), r"[T ]00?:00(:00(\.0+)?)?$", "").cast(pa.string())
            cells = pc.binary_join_element_wise(days, as_text(body.cells(clock.time_of_day)).cast(pa.string()), " ")
        wall, zones = parse_stamps(cells, tags.export.date_order)
        self._times, self._in_utc = stated_in_utc(np.where(is_believable(wall), wall, NAT), zones, local)
        untimed = np.flatnonzero(np.isnat(self._times))
        has_reading = [np.isfinite(body.values(column)[untimed]) for column in layout.columns if column.clock == clock]
        if len(untimed := untimed[np.any(has_reading, axis=0)]):
            self._judge_untimed(untimed, as_text(cells.take(untimed)).fill_null(""), layout.first_row)

    def series(self, rows: Rows | None = None) -> tuple[Rows, Times]:
        """Those of one series' rows (by default, all) that have a time, and their times in UTC."""
        rows = np.flatnonzero(~np.isnat(self._times)) if rows is None else rows[~np.isnat(self._times[rows])]
        times, local = self._times[rows], ~self._in_utc[rows]
        times[local] = to_utc(times[local], self._zone, self._repeated_hour)
        if (unsettled := np.isnat(times)).any():
            doubt = (
                f"{pd.Timestamp(self._times[rows[unsettled][0]])} is ambiguous: it came twice in {self._zone} as the "
                "clocks went back, and the rows' order does not tell which is meant"
            )
            if self._repeated_hour is None and unsettled.mean() > DOUBTFUL_SHARE:
                raise InputError(f"{doubt}. Set export.repeated_hour to first, second or drop in the plant file")
            self._note(f"{doubt}. That hour is left out")
        return rows[~unsettled], times[~unsettled]

    def _judge_untimed(self, rows: Rows, texts: pa.Array, first_row: int) -> None:
        """Rows with numbers but no time are totals, or else readings that would be lost."""

        def match(pattern: str) -> Mask:
            return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)

        timed = np.flatnonzero(~np.isnat(self._times))
        inside = (rows > timed[0]) & (rows < timed[-1]) if len(timed) else True
        lost = match(r"\d\W+\d|\d\W+\pL+\W+\d") | (inside & ~match(r"^\D*\pL\D*$"))
        first = int(lost.argmax())
        example = texts[first].as_py()[:60]
        if lost.sum() > DOUBTFUL_SHARE * len(timed) or not len(timed):
            others = f", nor {lost.sum() - 1:,} more" if lost.sum() > 1 else ""
            raise InputError(
                f"cannot read the time {example!r} in row {first_row + rows[first] + 1}{others}. "
                "Give times such as 2024-03-15 06:00"
            )
        self._note(f"rows without a time are left out: {len(rows):,}, such as {example!r}")
