"""The Check view: how the network does on rows that it has not seen."""

import streamlit as st

from dashboard import navigation
from dashboard.charts import checking, style
from dashboard.components import fields, progress, sheet, studies
from dashboard.session import studying
from dashboard.session.state import Session
from dashboard.session.studying import CHECKING
from dashboard.text import counted, plain
from k2ga_core.studies.cross_validation import CrossValidated
from k2ga_core.studies.folds import MOST_FOLDS


def show(session: Session) -> None:
    if navigation.needs_table(session):
        return
    form, names = session.forms.check, session.prepared.schema.names
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fields.select("Column to predict", fields.of(form, "target"), names, none="none", width=300)
        fields.number("Folds", fields.of(form, "folds"), 2, MOST_FOLDS, width=130)
        studies.scheduler_field(session)
        studies.start_button(session, CHECKING, "Cross-validate")
        st.container(key="beside-check").caption(
            "Learns without each fold of the rows in turn, and tests on that fold."
        )
    progress.watch(session, CHECKING.job, lambda: _draw(session))
    studies.banner(session, CHECKING)


def _draw(session: Session) -> None:
    if (study := studying.on_show(session, CHECKING)) is None:
        return
    with st.container(key="check-title"):
        studies.mark_if_partial(session, CHECKING, study)
        about = "The whole network" if study.target is None else f"Predicting {plain(study.target)}"
        st.markdown(f"**{about}**, in {counted(study.done, 'fold')}")
    _figures(study)
    panels = st.columns([2, 3, 3] if study.target else [1, 1])
    with panels[0].container(border=True):
        st.markdown("**Log-likelihood a row**")
        style.show(checking.likelihoods(study.folds), "check-folds")
    if study.target is None:
        panels[1].caption("Choose a column to predict for its confusion matrix, F1 and ROC curve.")
        return
    key = study, study.done
    roc, by_state = session.remember("check curves", key, lambda: (study.roc, study.by_state))
    with panels[1].container(border=True):
        st.markdown("**Confusion matrix**")
        style.show(checking.confusion(study.confusion), "check-confusion")
    with panels[2].container(border=True):
        st.markdown("**ROC curve** of each state against the rest")
        style.show(checking.roc(roc, by_state), "check-roc")
    st.markdown("**Beside other models**, on the same folds. A lower log loss is better.")
    rivals = session.remember("rivals", key, lambda: study.rivals).reset_index()
    forms = {"Log loss": ".3f", "Macro F1": ".3f", "Accuracy": ".1%"}
    sheet.show(rivals.set_axis(["Model", *forms], axis=1), "check-rivals", forms)
    st.markdown(f"**Each state of** {plain(study.target)}")
    lines = by_state.reset_index().set_axis(["State", "Rows", "F1", "Area under ROC"], axis=1)
    sheet.show(lines, "check-states", {"F1": ".3f", "Area under ROC": ".3f"})


def _figures(study: CrossValidated) -> None:
    with st.grid(5, min_column_width=150, key="check-figures"):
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
