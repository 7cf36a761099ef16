"""The Check view: how the network does on rows that it has not seen."""

import streamlit as st

from dashboard import navigation
from dashboard.charts import checking, style
from dashboard.text import counted, plain
from dashboard.views import study_jobs
from dashboard.workspace import Workspace
from k2ga_core.studies.cross_validation import CrossValidated
from k2ga_core.studies.folds import MOST_FOLDS

_JOB = "cross-validation"


def show(workspace: Workspace) -> None:
    if navigation.needs_table(workspace):
        return
    busy = workspace.jobs.running(_JOB)
    last = next(reversed(study_jobs.kept(workspace, CrossValidated)), None)
    names = workspace.prepared.schema.names
    key = f"check-target-{workspace.edition}"
    st.session_state.setdefault(key, last.target if last and last.target in names else None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = st.selectbox(
            "Column to predict", names, None, placeholder="none", key=key, width=340
        )
        folds = st.number_input("Folds", 2, MOST_FOLDS, 5, width=130)
        study_jobs.scheduler_field(workspace)
        study_jobs.start_button(workspace, "Cross-validate", busy, _start, folds, target)
        st.caption("Learns without each fold of the rows in turn, and tests on that fold.")
    study_jobs.watch(workspace, _JOB, busy, lambda: _draw(workspace, last))


def _start(workspace: Workspace, folds: int, target: str | None) -> None:
    study = CrossValidated(workspace.table, folds, target, **workspace.settings.keywords())
    study_jobs.start(workspace, _JOB, study, "folds", lambda s: study_jobs.keep_only(workspace, s))


def _draw(workspace: Workspace, last: CrossValidated | None) -> None:
    study = study_jobs.on_show(workspace, _JOB, last)
    if study is None:
        return
    _figures(study)
    study_jobs.note_if_outdated(workspace, study)
    panels = st.columns([2, 3, 3] if study.target else [1, 1])
    with panels[0].container(border=True):
        st.markdown(f"**Log-likelihood a row**, in {counted(study.done, 'fold')}")
        style.show(checking.likelihoods(study.folds), "check-folds")
    if study.target is None:
        panels[1].caption("Choose a column to predict for its confusion matrix, F1 and ROC curve.")
        return
    key = study, study.done
    roc, by_state = workspace.remember("check-curves", key, lambda: (study.roc, study.by_state))
    with panels[1].container(border=True):
        st.markdown("**Confusion matrix**")
        style.show(checking.confusion(study.confusion), "check-confusion")
    with panels[2].container(border=True):
        st.markdown("**ROC curve** of each state against the rest")
        style.show(checking.roc(roc, by_state), "check-roc")
    st.markdown(f"**Each state of** {plain(study.target)}")
    figure = st.column_config.NumberColumn
    st.dataframe(
        by_state,
        column_config={
            "f1": figure("F1", format="%.3f"),
            "auc": figure("area under the ROC curve", format="%.3f"),
        },
    )


def _figures(study: CrossValidated) -> None:
    with st.container(horizontal=True, key="check-figures"):
        st.metric(
            "Held-out log-likelihood a row",
            f"{study.log_likelihood:,.3f}",
            help="The mean log probability, in nats, of a row that was not learned from. "
            "Higher is better.",
        )
        st.metric(
            "With no edges",
            f"{study.no_edges:,.3f}",
            help="The same if every column were independent. A useful network is well above it.",
        )
        if study.target is not None:
            usual = study.confusion.sum(axis=1)
            st.metric("Macro F1", f"{study.f1:.3f}", help="Each state's F1, averaged.")
            st.metric("Accuracy", f"{study.accuracy:.1%}")
            st.metric("Always the commonest state", f"{usual.max() / usual.sum():.1%}")
