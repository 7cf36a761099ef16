"""Draw the orchard sample, an invented table of numbers: `python -m sample_data.orchard`."""

import numpy as np
import pandas as pd

from sample_data import FOLDER

ROWS, SEED = 2_000, 2007
PARENTS = {
    "warmth_c": ["altitude_m"],
    "rain_mm": ["altitude_m"],
    "soil_water_pct": ["rain_mm", "irrigated"],
    "trunk_cm": ["tree_age"],
    "pests": ["warmth_c", "sprayed"],
    "yield_kg": ["trunk_cm", "soil_water_pct", "pests"],
    "sugar_brix": ["warmth_c", "sun_hours"],
    "taste": ["sugar_brix"],
}


def draw() -> pd.DataFrame:
    """Lines, bends, a skewed amount, a count, two yes-or-no columns and a rating."""
    random = np.random.default_rng(SEED)

    def noise(spread: float) -> np.ndarray:
        return random.normal(0, spread, ROWS)

    altitude, sun, age = 520 + noise(140), 1_700 + noise(180), 20 + noise(5)
    irrigated, sprayed = random.random((2, ROWS)) < [[0.4], [0.55]]
    warmth = 19 - 0.0065 * altitude + noise(0.8)
    rain = 480 + 0.45 * altitude + noise(80)
    water = 4 + 0.025 * rain + 4 * irrigated + noise(2.2)
    trunk = 4 + 1.1 * age + noise(3.5)
    pests = random.poisson(np.exp(2.7 + 0.2 * (warmth - 15.6) - 0.4 * sprayed))
    growth = 0.035 * trunk - 0.009 * (water - 24) ** 2 - 0.02 * pests  # too wet is as bad as dry
    sugar = 0.5 * warmth + 0.003 * sun + noise(0.7)
    return pd.DataFrame(
        {
            "altitude_m": altitude.round().astype(int),
            "warmth_c": warmth.round(1),
            "rain_mm": rain.round().astype(int),
            "sun_hours": sun.round().astype(int),
            "irrigated": np.where(irrigated, "yes", "no"),
            "soil_water_pct": water.round(1),
            "tree_age": age.round().astype(int),
            "trunk_cm": trunk.round(1),
            "sprayed": np.where(sprayed, "yes", "no"),
            "pests": pests,
            "sugar_brix": sugar.round(1),
            "taste": 1 + np.searchsorted([11.2, 12.4, 13.5, 14.7], sugar + noise(0.9)),
            "yield_kg": np.exp(3.2 + growth + noise(0.22)).round(1),
        }
    )


if __name__ == "__main__":
    edges = [(parent, child) for child, parents in PARENTS.items() for parent in parents]
    truth = pd.DataFrame(sorted(edges), columns=["source", "target"])
    for name, table in {"orchard": draw(), "orchard-edges": truth}.items():
        table.to_csv(FOLDER / f"{name}.csv", index=False, lineterminator="\n")
