"""The commands that learn many times: tuning, resampling and cross-validation."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from k2ga_core import recipe
from k2ga_core.cli import parsing, printing
from k2ga_core.cli.learning import INTERRUPTED, NETWORK_SUFFIXES
from k2ga_core.cli.options import Json
from k2ga_core.cli.work import PROJECT, Work
from k2ga_core.settings import Settings
from k2ga_core.studies.optimizers import OPTIMIZERS
lazy from k2ga_core.studies.base import BaseStudy
lazy from k2ga_core.studies.bootstrap import Resampled
lazy from k2ga_core.studies.cluster import connect
lazy from k2ga_core.studies.cross_validation import CrossValidated
lazy from k2ga_core.studies.tuning import Study

Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to send the work to.")
]
Folds = Annotated[int, typer.Option(metavar="N", help="How many parts the rows are split into.")]
StudyOut = Annotated[
    list[Path] | None,
    typer.Option("--out", "-o", metavar="FILE", help="A .csv for the table, or a .k2ga project."),
]


def tune(
    work: Work,
    goal: Annotated[str, typer.Option(metavar="NAME", help="fit, predict or search.")] = "fit",
    optimizer: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(OPTIMIZERS)}.")
    ] = "tpe",
    trials: Annotated[int, typer.Option(metavar="N", help="How many settings to try.")] = 50,
    folds: Folds = 5,
    ranges: Annotated[
        list[str] | None,
        typer.Option(metavar="RANGE", help="As ess=0.5,20 or score=bdeu,bic. May be repeated."),
    ] = None,
    scheduler: Scheduler = None,
    out: StudyOut = None,
    as_json: Json = False,
) -> int:
    """Look for better settings, and print the command that learns with them."""
    work.check_outputs(out or (), [".csv", PROJECT])
    pairs = (parsing.assignment(text, "ranges") for text in ranges or ())
    spans = {
        name.replace("-", "_"): [parsing.scalar(each) for each in parsing.listed(text)]
        for name, text in pairs
    }
    study = Study(work.table, goal, optimizer, trials, folds=folds, ranges=spans, **work.keywords)
    status = _run(work, study, "trials", scheduler, out or ())
    printing.say(study.summary)
    if files := _having(out, ".csv"):
        printing.write_csv(study.trials, files)
    best = study.best_settings
    if as_json:
        gain = study.gain and study.gain._asdict()
        facts = {"best_settings": best, "gain": gain, "stop_reason": study.stop_reason}
        printing.print_json(facts | {"trials": printing.records(study.trials)})
    else:
        command = recipe.as_command(Settings.of(**best), str(work.path), work.reading)
        print("\n".join(map(printing.visible, command.split("\n"))))
    return status


def bootstrap(
    work: Work,
    resamples: Annotated[int, typer.Option(metavar="N", help="How many halves to learn on.")] = 200,
    threshold: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="X", help="The strength that the consensus asks for."),
    ] = 0.5,
    scheduler: Scheduler = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            "--out",
            "-o",
            metavar="FILE",
            help="A .csv for the strengths, a .k2ga project, or another format for the consensus.",
        ),
    ] = None,
    as_json: Json = False,
) -> int:
    """Learn on random halves of the rows, and print how often each edge appears."""
    work.check_outputs(out or (), NETWORK_SUFFIXES)
    study = Resampled(work.table, resamples, **work.keywords)
    status = _run(work, study, "resamples", scheduler, out or ())
    if networks := [path for path in out or () if path.suffix.lower() not in (".csv", PROJECT)]:
        consensus = study.consensus(threshold)
        for path in networks:
            consensus.export(path)
            printing.say(f"Wrote {path}")
    facts = {"resamples": study.done, "stop_reason": study.stop_reason}
    printing.answer(study.edges, "edges", _having(out, ".csv"), as_json, **facts)
    return status


def cross_validate(
    work: Work,
    folds: Folds = 5,
    scheduler: Scheduler = None,
    out: StudyOut = None,
    as_json: Json = False,
) -> int:
    """Measure how well a network describes, or predicts, rows that it has not seen."""
    work.check_outputs(out or (), [".csv", PROJECT])
    study = CrossValidated(work.table, folds, **work.keywords)
    status = _run(work, study, "folds", scheduler, out or ())
    facts = {"log_likelihood": study.log_likelihood, "no_edges": study.no_edges}
    printing.say(study.summary)
    more = {}
    if study.target is not None:
        facts |= {"f1": study.f1, "accuracy": study.accuracy}
        more = {
            "confusion": study.confusion.to_dict("index"),
            "states": printing.records(study.by_state.reset_index()),
        }
    printing.answer(study.folds, "folds", _having(out, ".csv"), as_json, **facts, **more)
    if study.target is not None and not as_json:
        print()
        matrix = study.confusion.add_prefix("predicted ")
        printing.print_frame(matrix.join(study.by_state).rename_axis("actual").reset_index())
    return status


def _run(
    work: Work, study: BaseStudy, steps: str, scheduler: str | None, out: Sequence[Path]
) -> int:
    """Run a study with a progress bar, save any project, and give the exit status."""
    study.prepared  # noqa: B018  (bad constraints are refused before a cluster is reached)
    with connect(scheduler) as executor, printing.progress_bar("Starting") as show:

        def count() -> str:
            return f"{study.done:,} of {study.planned:,} {steps}"

        study.run(executor, lambda _: show(study.progress, count()))
        show(1, f"{str(study.stop_reason).capitalize()} after {count()}")
    printing.say(study.prepared.summary)
    for path in _having(out, PROJECT):
        work.save(path, studies=[study])
        printing.say(f"Wrote {path}")
    if study.stop_reason == "stopped" and not study.done:
        raise KeyboardInterrupt  # there is nothing to tell
    return INTERRUPTED if study.stop_reason == "stopped" else 0


def _having(paths: Sequence[Path] | None, suffix: str) -> list[Path]:
    return [path for path in paths or () if path.suffix.lower() == suffix]
