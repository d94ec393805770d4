"""Training, validation and test rows."""

from typing import NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from urbf_tutorial import _checks
from urbf_tutorial._checks import Array, Numbers
from urbf_tutorial.data.noise import FIRST_SEED


class Split(NamedTuple):
    """Three pairs ``(x, y)``: ``train`` to fit, ``validation`` to choose, ``test`` to report."""

    train: tuple[Array, Array]
    validation: tuple[Array, Array]
    test: tuple[Array, Array]

    def scaled(self, *, target: bool = True) -> "Split":
        """Map each input to [0, 1] and standardise the target, by the training rows alone.

        A constant input or target becomes 0. For class labels or counts, pass ``target=False``.
        A ``RuntimeWarning`` names an input whose range is nearly all due to a few wild values.
        """
        x, y = self.train
        _checks.warn_if_crowded(x)
        # The scaler takes a range below 1e-15 for constant. A power of two changes no digit.
        unit = 2.0 ** np.frexp(np.ptp(x, axis=0))[1]
        inputs, targets = MinMaxScaler().fit(x / unit), StandardScaler().fit(y.reshape(len(y), -1))

        def scale(x: Array, y: Array) -> tuple[Array, Array]:
            y = targets.transform(y.reshape(len(y), -1)).reshape(y.shape) if target else y
            return inputs.transform(x / unit), y

        return Split(*(scale(*pair) for pair in self))


def split(x: Numbers, y: Numbers, *, repetition: int = 0) -> Split:
    """Split the rows 60 : 20 : 20, exactly as the published study did in that repetition.

    The targets may be (N,) or (N, M). Integers and booleans, such as class labels, keep their type.

    Example:
        >>> from urbf_tutorial.data import white_noise
        >>> [len(y) for x, y in split(*white_noise(4, seed=0))]
        [614, 205, 205]
    """
    inputs, targets = _checks.examples(x, y)
    if len(inputs) < 3:
        raise ValueError(f"expected at least 3 rows to split, got {len(inputs)}")
    state = FIRST_SEED + _checks.whole("repetition", repetition, least=0)
    rest, test = train_test_split(np.arange(len(inputs)), test_size=0.2, random_state=state)
    train, validation = train_test_split(rest, test_size=0.2 / 0.8, random_state=state)
    return Split(*((inputs[rows], targets[rows]) for rows in (train, validation, test)))
