"""Names for the kinds of array that hold readings."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
Times = NDArray[np.datetime64]  # in microseconds

NO_TIMES: Times = np.array([], dtype="datetime64[us]")
