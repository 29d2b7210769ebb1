"""Writes workflows/data/churn.csv: simulated customers, by a rule that models can be checked on."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 1500
random = np.random.default_rng(7)


def pick(shares: dict[str, float]) -> np.ndarray:
    return random.choice(list(shares), ROWS, p=list(shares.values()))


contract = pick({"monthly": 0.5, "one year": 0.3, "two years": 0.2})
internet = pick({"fibre": 0.45, "DSL": 0.35, "none": 0.2})
months = np.ceil(72 * random.beta(1.1, 1.6, ROWS))
fee = pd.Series(internet).map({"fibre": 75, "DSL": 50, "none": 25}) + random.normal(0, 8, ROWS)
calls = random.poisson(1.4, ROWS)
age = np.clip(random.normal(46, 15, ROWS), 18, 88).round()

# New customers on monthly contracts leave, and so do the young, the old and those who keep calling.
log_odds = (
    -5.2
    + (contract == "monthly") * (0.8 + 4.5 * np.exp(-months / 12))
    + 1.6 * np.maximum(calls - 2, 0)
    + 0.035 * (fee - 55)
    + 0.7 * ((age - 46) / 15) ** 2
)
leaves = random.random(ROWS) < 1 / (1 + np.exp(-log_odds))

customers = pd.DataFrame(
    {
        "customer": [f"C{number:04}" for number in range(1, ROWS + 1)],
        "age": pd.array(age, "Int64"),
        "region": pick({"north": 0.3, "east": 0.2, "south": 0.3, "west": 0.2}),
        "contract": contract,
        "internet": internet,
        "payment": pick({"card": 0.4, "direct debit": 0.4, "invoice": 0.2}),
        "months": months.astype(int),
        "monthly_fee": fee.round(2),
        "support_calls": calls,
        "churned": np.where(leaves, "yes", "no"),
    }
)
for name, share in {"age": 0.07, "payment": 0.05, "monthly_fee": 0.02}.items():
    customers[name] = customers[name].mask(random.random(ROWS) < share)
path = Path(__file__).parents[1] / "workflows" / "data" / "churn.csv"
customers.to_csv(path, index=False, lineterminator="\n")
