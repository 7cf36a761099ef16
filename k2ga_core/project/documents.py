"""Nested dicts and lists as JSON. Each DataFrame among them becomes a member of the archive."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import pandas as pd

from k2ga_core.project.archive import Archive
from k2ga_core.project.frames import read_frame, write_frame
from k2ga_core.project.values import TAG, from_json, to_json


def write_document(archive: Archive, stem: str, document: Mapping[str, Any]) -> None:
    """Write `stem`.json, and its frames under the folder `stem`. Tuples become lists."""
    numbers = count()

    def pack(value: Any) -> Any:
        if isinstance(value, pd.DataFrame):
            return {TAG: ["frame", write_frame(archive, f"{stem}/{next(numbers)}", value)]}
        if isinstance(value, list | tuple | range | pd.Index | pd.Series):
            return [pack(each) for each in value]
        if isinstance(value, Mapping):
            if all(type(key) is str and key != TAG for key in value):
                return {key: pack(each) for key, each in value.items()}
            return {TAG: ["pairs", [[to_json(key), pack(each)] for key, each in value.items()]]}
        return to_json(value)

    archive.write_json(f"{stem}.json", pack(document))


def read_document(archive: Archive, stem: str) -> dict[str, Any]:
    def unpack(saved: Any) -> Any:
        match saved:
            case list():
                return [unpack(each) for each in saved]
            case {"$": ["frame", description]}:
                return read_frame(archive, description)
            case {"$": ["pairs", pairs]}:
                return {from_json(key): unpack(each) for key, each in pairs}
            case dict() if TAG not in saved:
                return {key: unpack(each) for key, each in saved.items()}
        return from_json(saved)

    return unpack(archive.read_json(f"{stem}.json"))
