"""Numbers, dates and lists as an engineer would write them."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo

NONE = "\N{EN DASH}"


def figure(value: float | None, digits: int = 3, signed: bool = False) -> str:
    """So many significant digits, and never an exponent."""
    if value is None or not math.isfinite(value):
        return NONE
    rounded = float(f"{value:.{digits}g}")
    decimals = min(6, max(0, digits - 1 - math.floor(math.log10(abs(rounded))))) if rounded else 0
    return fixed(value, decimals, signed)


def roughly(value: float) -> str:
    return figure(float(f"{value:.2g}"), 2)


def fixed(value: float, decimals: int, signed: bool = False) -> str:
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def day(moment: datetime | None, zone: tzinfo = UTC) -> str:
    return f"{(local := moment.astimezone(zone)).day} {local:%B %Y}" if moment else NONE


def listed(names: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else "".join(names)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
