"""The figures of the commands for technical terms (Meyer et al.)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from spacy_distsem.core.results import Record
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure

_MOST_TERMS = 40
_PANELS = {"dim": "dimensions", "negative": "negative samples", "sample": "subsampling"}
_PANELS |= {"sample_decay": "subsampling decay", "decay": "learning rate decay"}


def features(record: Record) -> Iterator[Figure]:
    """The deciles of each context feature, in the target and the candidates."""
    deciles = pick(record.tables["deciles"], x="decile", y="value", group="corpus", panel="feature")
    deciles["panel"] = deciles["panel"].str.replace("_", " ")
    spec = charts.panels(charts.lines(deciles, ("Decile", "")))
    note = "The nearer a candidate's line to the target's, the more alike their contexts are."
    yield Figure("features", "Distribution of each context feature", note, spec)


def trials(record: Record) -> Iterator[Figure]:
    """Each trial's score against each setting that varied."""
    table, objective = record.tables["trials"], record.settings["objective"]
    varied = [name for name in record.settings["grid"] if table[name].nunique() > 1]
    if not varied:
        return
    parts = [
        pick(table.sort_values(name), name=name, value=objective).assign(
            panel=_PANELS.get(name, name.replace("_", " "))
        )
        for name in varied
    ]
    dots = pd.concat(parts).astype({"name": object})
    dots["name"] = [f"{name:g}" if isinstance(name, float) else str(name) for name in dots["name"]]
    axis = "Recovery score" if objective == "recovery" else "Cosine with the midpoint"
    spec = charts.panels(charts.strips(dots, axis))
    note = "A dot is a trial. A setting matters where its rows differ."
    yield Figure("trials", f"Tuning trials of {record.settings['method']}", note, spec)


def terms(record: Record) -> Iterator[Figure]:
    """How stable each term's vector is, for its number of contexts."""
    table = record.tables["terms"]
    if len(dots := pick(table, name="term", x="used", y="stability").dropna()):
        dots["name"] += table["corpus_share"].map(" ({:.0%} from the corpus)".format)
        spec = charts.scatter(dots, ("Contexts used", "Stability"))
        spec["encoding"]["x"]["scale"] = {"type": "log", "nice": False, "padding": 12}
        title = f"Stability of each term's vector, by {record.settings['method']}"
        yield Figure("terms", title, "A dot is a term.", spec)


def network(record: Record) -> Iterator[Figure]:
    """The spaces and their baselines, and each cluster's score."""
    scores = pick(record.tables["scores"], name="space", value="accuracy", low="low", high="high")
    scores["group"] = np.where(scores["name"].isin(record.settings["spaces"]), "space", "baseline")
    spec = charts.intervals(scores, "Accuracy over all triplets", reference=0.5)
    note = "With 95% intervals. The dashed line is chance."
    yield Figure("network", "Agreement with the network", note, spec)
    clusters = record.tables["clusters"].head(_MOST_TERMS).set_index("group").drop(columns="terms")
    dots = clusters.rename_axis("name").melt(var_name="group", ignore_index=False).reset_index()
    spec = charts.intervals(dots.dropna(), "Accuracy", reference=0.5)
    yield Figure("clusters", "Accuracy in each cluster", "The dashed line is chance.", spec)


def definitions(record: Record) -> Iterator[Figure]:
    """How many words come within each rank of their true vector."""
    ranks = np.sort(record.tables["words"]["rank"].dropna().to_numpy(float))
    limits = np.unique(np.geomspace(1, ranks[-1], 30).round())
    shares = pd.DataFrame({"x": limits, "y": np.searchsorted(ranks, limits, "right") / len(ranks)})
    spec = charts.lines(shares, ("Rank of the true vector", "Share of words"))
    spec["encoding"]["x"]["scale"] = {"type": "log"}
    yield Figure("ranks", "Words learned to within each rank", "", spec)


def chimeras(record: Record) -> Iterator[Figure]:
    """Each chimera's correlation with the human ratings."""
    dots = pick(record.tables["chimeras"], name="sentences", value="spearman").dropna()
    dots["name"] = dots["name"].astype(str) + " sentences"
    spec = charts.strips(dots, "Spearman's ρ")
    yield Figure("chimeras", "Correlation with human ratings", "A dot is a chimera.", spec)
