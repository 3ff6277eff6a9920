"""Which figures show each command's result. Every one is made from the record's tables."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import pandas as pd

from spacy_distsem.core.defaults import SIGNIFICANT
from spacy_distsem.core.results import Record
from spacy_distsem.reporting import charts, term_figures
from spacy_distsem.reporting.analysis_figures import (
    association_figures,
    confusion_figures,
    map_figures,
)
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure, file_stem, neighbor_figures
from spacy_distsem.reporting.record_tables import part_shown

_MOST_BARS = 30
_MOST_FIGURES = 24
_MOST_SPLIT_TERMS = 6
_MOST_DOTS = 3000


def record_figures(record: Record, *, maps: bool = True) -> list[Figure]:
    """A run's figures, with or without those that the report's own map replaces."""
    figures = list(map_figures(record)) if maps and record.command == "analyze" else []
    if draw := _FIGURES.get(record.command):
        figures += islice(draw(record), _MOST_FIGURES)
    return figures


def _table(record: Record, name: str) -> pd.DataFrame:
    return record.tables.get(name, pd.DataFrame())


def _first(table: pd.DataFrame, which: str) -> tuple[pd.DataFrame, str]:
    """As many rows as a figure can show, and a sentence if that is not all."""
    note = f"The {_MOST_BARS} {which}, of {len(table):,}." if len(table) > _MOST_BARS else ""
    return table.head(_MOST_BARS), note


def _extract(record: Record) -> Iterator[Figure]:
    if len(hits := _table(record, "hits")) > 1:
        spec = charts.bars(pick(hits, name="construction", value="hits"), "Hits")
        yield Figure("hits", "Hits by construction", "", spec)


def _classes(record: Record) -> Iterator[Figure]:
    if (classes := _table(record, "classes")).empty:
        return
    classes, note = _first(classes.sort_values("uses", ascending=False, kind="stable"), "largest")
    spec = charts.bars(pick(classes, name="class", value="uses"), "Uses")
    yield Figure("class_sizes", "Size of each class", note, spec)
    if "by" in record.settings:
        spec = charts.intervals(pick(classes, name="class", value="stability"), "Stability")
        note = f"At 1, a class's words stay together whenever the data changes a little. {note}"
        yield Figure("class_stability", "Stability of each class", note, spec)


def _teach(record: Record) -> Iterator[Figure]:
    if (scores := _table(record, "accuracy")).empty:
        return
    scores = pick(
        scores, name="words", value="accuracy", low="low", high="high", baseline="baseline"
    )
    scores = scores.dropna().assign(name=scores["name"] + " words")
    note = "With 95% intervals. The black tick is for giving each word its commonest label."
    yield Figure("accuracy", "Cross-validated accuracy", note, charts.intervals(scores, "Accuracy"))
    kept = pick(record.tables["calibration"], x="confidence", y="accuracy").dropna()
    spec = charts.lines(kept, ("Least confidence", "Accuracy"))
    yield Figure("calibration", "Accuracy of the rows that are at least so confident", "", spec)


def _train(record: Record) -> Iterator[Figure]:
    if len(loss := _table(record, "loss")):
        spec = charts.lines(pick(loss, x="epoch", y="loss"), ("Epoch", "Loss"))
        yield Figure("loss", "Loss during training", "", spec)


def _similarity(record: Record) -> Iterator[Figure]:
    scores = pick(record.tables["scores"], name="space", value="spearman", low="low", high="high")
    spec = charts.intervals(scores, "Spearman's ρ", reference=0)
    yield Figure("similarity", "Correlation with human ratings", "With 95% intervals.", spec)
    pairs = record.tables["pairs"].dropna()
    note = f"A sample of {_MOST_DOTS:,} pairs." if len(pairs) > _MOST_DOTS else ""
    pairs = pairs.sample(min(len(pairs), _MOST_DOTS), random_state=0).sort_index()
    dots = pick(pairs, x="rating", y="cosine", group="space")
    spec = charts.scatter(
        dots.assign(name=pairs["word1"] + ", " + pairs["word2"]), ("Rating", "Cosine")
    )
    yield Figure("pairs", "Cosines against ratings", note, spec)


def _analogy(record: Record) -> Iterator[Figure]:
    scores = pick(record.tables["sections"], name="section", value="accuracy", group="space")
    spec = charts.intervals(scores.dropna(), "Accuracy")
    yield Figure("analogies", "Accuracy on each kind of analogy", "", spec)


def _phrases(record: Record) -> Iterator[Figure]:
    if len(lowest := _table(record, "least_compositional")):
        dots = pick(lowest.head(_MOST_BARS), name="phrase", value="compositionality")
        note = "The lower the score, the less an expression's contexts are like its words'."
        spec = charts.intervals(dots, "Compositionality")
        yield Figure("least_compositional", "The least compositional expressions", note, spec)
    dots = pick(record.tables["phrases"], name="phrase", x="association", y="compositionality")
    if len(dots := dots.dropna().head(_MOST_DOTS)):
        spec = charts.scatter(dots, ("Association", "Compositionality"))
        spec["encoding"]["x"] |= {"scale": {"type": "sqrt", "zero": False}}
        note = f"Idioms lie towards the lower right. {part_shown(record)}".strip()
        yield Figure("phrases", "Association against compositionality", note, spec)


def _senses(record: Record) -> Iterator[Figure]:
    senses = record.tables["senses"]
    words, note = _first(senses.drop_duplicates("word"), "first words")
    senses = senses[senses["word"].isin(words["word"])]
    if len(senses):
        numbers = senses.groupby("word").cumcount() + 1
        uses = pick(senses, name="word", value="uses").assign(group=numbers.map("Sense {}".format))
        yield Figure("senses", "Uses of each sense", note, charts.bars(uses, "Uses"))


def _compare(record: Record) -> Iterator[Figure]:
    changes, by = record.tables["changes"].dropna(subset="p_value"), record.settings["by"]
    if changes.empty:
        return
    changes, note = _first(changes.sort_values("change", ascending=False), "largest")
    dots = pick(changes, name="term", value="change", low="low", high="high")
    dots["group"] = np.where(changes["p_value"] < SIGNIFICANT, "differs", "not shown to differ")
    note = f"With 95% intervals. A term differs if its corrected p is under {SIGNIFICANT}. {note}"
    spec = charts.intervals(dots, "Change", reference=0)
    yield Figure("changes", f"Difference in use by {by}", note, spec)
    shares = record.tables["sense_shares"]
    senses = shares.groupby("term")["sense"].nunique()
    for term in [term for term in changes["term"] if senses.get(term, 0) > 1][:_MOST_SPLIT_TERMS]:
        own = pick(shares[shares["term"] == term], name="group", value="share", group="sense")
        spec = charts.bars(own, "Share of uses")
        yield Figure(file_stem("senses", term), f"Senses of “{term}” by {by}", "", spec)


_FIGURES: dict[str, Callable[[Record], Iterator[Figure]]] = {
    "extract": _extract,
    "cluster": _classes,
    "annotate": _classes,
    "teach": _teach,
    "analyze": association_figures,
    "evaluate agreement": confusion_figures,
    "train": _train,
    "neighbors": lambda record: neighbor_figures(record.tables["neighbor_map"]),
    "evaluate similarity": _similarity,
    "evaluate analogy": _analogy,
    "senses": _senses,
    "compare": _compare,
    "phrases": _phrases,
    "characterize": term_figures.features,
    "tune": term_figures.trials,
    "learn": term_figures.terms,
    "evaluate network": term_figures.network,
    "evaluate definitions": term_figures.definitions,
    "evaluate chimeras": term_figures.chimeras,
}
