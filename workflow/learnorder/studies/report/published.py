"""The papers' own figures. Only Table 1 and the report read them."""

from pathlib import Path

import pandas as pd

from learnorder.reporting.tables import read_csv


def published() -> pd.DataFrame:
    return read_csv(Path(__file__).with_suffix(".csv"))
