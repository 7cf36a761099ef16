"""Small tables to try. README.md in this folder credits their sources."""

from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Sample(NamedTuple):
    """A table, and the edge list of the network that it was drawn from, where one is known."""

    path: Path
    description: str
    truth: Path | None = None


SAMPLES = {
    "Asia": Sample(
        FOLDER / "asia.csv",
        "10,000 simulated patients of a chest clinic, in 8 columns. The true network is known.",
        FOLDER / "asia-edges.csv",
    ),
    "Alarm": Sample(
        FOLDER / "alarm.csv",
        "10,000 simulated readings of a patient monitor, in 37 columns. The true network is known.",
        FOLDER / "alarm-edges.csv",
    ),
    "Orchard": Sample(
        FOLDER / "orchard.csv",
        "2,000 invented apple trees, in 13 columns, mostly of numbers. The true network is known.",
        FOLDER / "orchard-edges.csv",
    ),
    "Penguins": Sample(
        FOLDER / "penguins.csv",
        "344 real penguins, in 8 columns, with measurements and a few gaps.",
    ),
}
