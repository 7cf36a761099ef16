"""From a file to codes: read a table, decide what each column is, and number its states."""

from k2ga_core.data.dataset import Dataset
from k2ga_core.data.preparation import Prepared, prepare
from k2ga_core.data.schema import GAP, Encoded, Schema
from k2ga_core.reading.table import read_table

__all__ = ["GAP", "Dataset", "Encoded", "Prepared", "Schema", "prepare", "read_table"]
