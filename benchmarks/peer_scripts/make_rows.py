"""Write the table that the pipeline reads: a million rows of ten measurements."""

import sys

import numpy as np
import pandas as pd

values = np.random.default_rng(0).normal(size=(1_000_000, 10)).round(6)
pd.DataFrame(values).add_prefix("x").to_csv(f"{sys.argv[1]}/rows.csv", index=False)
