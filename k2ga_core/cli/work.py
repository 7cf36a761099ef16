"""What a command works on: a table or a saved project, and the options that came with it."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

lazy import pandas as pd

from k2ga_core.errors import K2GAError
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.settings import Settings
lazy from k2ga_core.data import read_table
lazy from k2ga_core.learning.result import Result
lazy from k2ga_core.project import Project, load

PROJECT = ".k2ga"


@dataclass
class Work:
    path: Path
    reading: dict[str, Any]
    given: dict[str, Any]
    constraints: Path | None

    def __post_init__(self) -> None:
        Settings.of(**self.given)  # refuses a bad option before any file is read

    @cached_property
    def project(self) -> Project | None:
        if self.path.suffix.lower() != PROJECT:
            return None
        if self.reading:
            raise K2GAError("A project's table is already read. Leave out the reading options.")
        return load(self.path)

    @cached_property
    def table(self) -> pd.DataFrame:
        if self.project:
            return self.project.table
        return read_table(self.path, **self.reading, compact=True)

    @cached_property
    def keywords(self) -> dict[str, Any]:
        """The options given, on top of a project's own. Constraints and choices add up."""
        saved = Settings.of()
        if self.project:
            runs = self.project.runs
            saved = self.project.settings or (runs[-1].settings if runs else saved)
        given = Settings.of(**self.given)
        keywords = saved.keywords() | self.given
        listed = ConstraintList.from_csv(self.constraints) if self.constraints else ConstraintList()
        more = Settings.of(**listed.keywords())
        for name in ("forbidden_pairs", "forbidden_edges", "required_edges", "closed_tiers"):
            if pairs := [pair for each in (saved, more, given) for pair in getattr(each, name)]:
                keywords[name] = list(dict.fromkeys(pairs))
        if more.tiers and given.tiers:
            raise K2GAError(f'Give the tiers in "{self.constraints}" or with --tiers, not both.')
        if more.tiers:
            keywords["tiers"] = more.tiers
        if saved.columns:
            keywords["columns"] = dict(saved.columns) | {
                name: {**saved.columns.get(name, {}), **each} if isinstance(each, dict) else each
                for name, each in given.columns.items()
            }
        if saved.filters:
            keywords["filters"] = {**saved.filters, **given.filters}
        return keywords

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(**self.keywords)

    def check_outputs(
        self, outputs: Sequence[Path], suffixes: Collection[str], *inputs: Path
    ) -> None:
        """Refuse, before any long work, a file that could not or should not be written."""
        for path in outputs:
            if path.suffix.lower() not in suffixes:
                raise K2GAError(f'"{path}" must end in one of {", ".join(suffixes)}.')
            folder = path.resolve().parent
            if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
                problem = (
                    "it is a folder" if path.is_dir() else "its folder is missing or read-only"
                )
                raise K2GAError(f'Could not write "{path}": {problem}.')
            read = [
                each for each in (self.path, self.constraints, *inputs) if each and each.exists()
            ]
            if path.suffix.lower() != PROJECT and path.exists() and any(map(path.samefile, read)):
                raise K2GAError(f'"{path}" is an input, and would be lost. Choose another name.')

    def save(self, path: Path, runs: Sequence[Result] = (), studies: Sequence[Any] = ()) -> None:
        """Save a project: what the source held, if it was one, and these runs and studies."""
        old = self.project or Project(self.table, name=self.path.name, read_options=self.reading)
        new = [run for run in runs if not any(run is each for each in old.runs)]
        all_runs, all_studies = [*old.runs, *new], [*old.studies, *studies]
        page = old.page | ({"shown": len(all_runs)} if old.page and new else {})
        replace(old, runs=all_runs, studies=all_studies, settings=self.settings, page=page).save(
            path
        )
