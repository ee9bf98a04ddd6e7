"""A check on the reference itself: a healthy period that holds a shift makes every later comparison blunter."""

import numpy as np

from diagnostics.identify.inquiry import Inquiry
from diagnostics.phrases import listed

STEP = 5.0  # standard deviations of the cells on either side
FEWEST_CELLS = 8  # on either side


def shift_within(inquiry: Inquiry) -> list[str]:
    """A note if some tag steps, by itself or beside what the others say it should read, during the healthy period."""
    setting = inquiry.deviations.setting
    if not setting or setting.healthy.sum() < 3 * FEWEST_CELLS:
        return []
    order = np.flatnonzero(setting.healthy)[np.argsort(setting.days[setting.healthy])]
    values = inquiry.deviations.values[order]
    own = np.hstack([values, values @ inquiry.variation.over_tags])
    own -= own.mean(axis=0)
    count, before = len(own), np.arange(1, len(own))[:, None]
    step = np.cumsum(own, axis=0)[:-1] * count / (before * (count - before))
    between = step**2 * before * (count - before) / count
    score = np.abs(step) / np.sqrt(((own**2).sum(axis=0) - between) / count + 1e-300)
    score[: FEWEST_CELLS - 1] = score[count - FEWEST_CELLS :] = 0
    if score.max() < STEP:
        return []
    split = score.max(axis=1).argmax()
    by_tag = score[split].reshape(2, -1).max(axis=0)
    tags = [inquiry.deviations.tags[i] for i in np.argsort(-by_tag)[:3] if by_tag[i] >= STEP / 2]
    when = inquiry.date(setting.days[order[split + 1]])
    return [
        f"The healthy period itself holds a shift, around {when}, in {listed(tags)}. A fault there is harder to see. "
        "Choose a period on one side of that date."
    ]
