"""A user's predictor that returns the wrong thing gets a clear error."""

from pathlib import Path

import numpy as np
import pytest

from learnorder.core import files, plugins
from learnorder.difficulty import predict
from learnorder.errors import UserError


@pytest.mark.parametrize("returned", [None, [1.0, 2.0], [1.0, np.nan, 3.0]])
def test_anything_but_a_finite_number_for_each_row_is_refused(workdir, monkeypatch, returned):
    files.save(Path("data.npz"), {"labels": np.array([0, 1, 0])})
    monkeypatch.setattr(plugins, "function", lambda family, kind: lambda evidence: returned)
    task = predict.Files(data=Path("data.npz"))
    with pytest.raises(UserError, match="one finite number for each of the 3 examples"):
        predict.main(kind="mine:predict", task=task, output=Path("scores.npz"))
