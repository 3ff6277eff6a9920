"""One column's test and correspondence analysis, as tables and in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import SIGNIFICANT
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.stats.association import Association
from spacy_distsem.stats.correspondence import correspondence_analysis
from spacy_distsem.stats.significance import holm

COLUMNS = {
    "tests": "column rows words texts p_value p_holm adjusted_v chance_v chi2 df p_rows cramers_v",
    "residuals": "column class value count expected residual p_value row_residual",
    "correspondence": "column kind label count x y",
    "inertia": "column dimension inertia share",
}
_FEW_WORDS = 20


@dataclass(frozen=True, eq=False)
class Finding:
    """The test of the classes against one column, over so many `words` and, if known, `texts`."""

    column: str
    classes: Coded
    values: Coded
    words: int
    texts: int | None
    test: Association


def finding_tables(findings: list[Finding]) -> dict[str, pd.DataFrame]:
    """The tables of all the findings, which have their columns even if there are none."""
    parts = list(map(_tables, findings))
    tables = {
        name: pd.concat(
            [part[name] for part in parts] or [pd.DataFrame()], ignore_index=True
        ).reindex(columns=columns.split())
        for name, columns in COLUMNS.items()
    }
    tables["tests"]["p_holm"] = holm(tables["tests"]["p_value"].to_numpy(float))
    return tables


def _tables(finding: Finding) -> dict[str, pd.DataFrame]:
    test, classes, values = finding.test, finding.classes.values, finding.values.values
    analysis = correspondence_analysis(test.counts)
    places = np.pad(np.vstack([analysis.rows, analysis.columns]), ((0, 0), (0, 2)))
    figures = {name: [value] for name, value in vars(test).items() if np.isscalar(value)}
    tables: dict[str, dict[str, object]] = {
        "tests": {
            "rows": [len(finding.classes)],
            "words": [finding.words],
            "texts": [finding.texts],
            **figures,
        },
        "residuals": {
            "class": np.repeat(classes, len(values)),
            "value": np.tile(values, len(classes)),
            "count": test.counts.ravel(),
            "expected": test.expected.ravel(),
            "residual": test.residuals.ravel(),
            "p_value": test.cell_p.ravel(),
            "row_residual": test.row_residuals.ravel(),
        },
        "correspondence": {
            "kind": ["class"] * len(classes) + ["value"] * len(values),
            "label": classes + values,
            "count": [*test.counts.sum(axis=1), *test.counts.sum(axis=0)],
            "x": places[:, 0],
            "y": places[:, 1],
        },
        "inertia": {
            "dimension": np.arange(len(analysis.inertias)) + 1,
            "inertia": analysis.inertias,
            "share": analysis.inertias / analysis.inertias.sum(),
        },
    }
    return {
        name: pd.DataFrame(table).assign(column=finding.column) for name, table in tables.items()
    }


def describe(finding: Finding, p_holm: float) -> tuple[str, list[str]]:
    """What the test found, and what deserves doubt."""
    test, column = finding.test, finding.column
    units = counted(finding.words, "lemma")
    if finding.texts:
        units += f" in {counted(finding.texts, 'text')}"
    if finding.texts and test.least_p > SIGNIFICANT:
        return f"There are too few texts to test {column} ({units}).", [
            f"The values of {column} belong to texts, and with so few texts for each, p could not "
            f"fall below {test.least_p:.2f} however much they differed. The figures describe these "
            "texts alone. Add texts, or join some values."
        ]
    figures = (
        f"(p = {test.p_value:.2g} over {units}; Cramér's V {test.adjusted_v:.2f}, against "
        f"{test.chance_v:.2f} by chance)"
    )
    doubts = []
    if test.p_value > SIGNIFICANT:
        sentence = f"There is no clear association between the classes and {column} {figures}."
        if test.p_rows <= SIGNIFICANT:
            doubts.append(
                f"An ordinary χ² test of {column} would be significant, but it counts each row as "
                "independent. The habits of single words or texts could explain its result."
            )
    else:
        sentence = f"The classes are associated with {column} {figures}."
        cells = np.argwhere((test.cell_p <= SIGNIFICANT) & (test.residuals > 0))
        pairs = [
            f"“{finding.classes.values[row]}” with “{finding.values.values[value]}”"
            for row, value in sorted(cells.tolist(), key=lambda cell: -test.residuals[*cell])
        ]
        if pairs:
            sentence += f" More frequent than expected: {listed(pairs, 3)}."
        if p_holm > SIGNIFICANT:
            doubts.append(
                f"Allowing for the number of columns tested, {column} has p = {p_holm:.2g}."
            )
    if finding.texts and test.these_texts:
        doubts.append(
            f"The test of {column} compares rows within {counted(finding.texts, 'text')}, which is "
            "too few to show that its result holds for other texts."
        )
    few_words = finding.words < _FEW_WORDS and not test.these_words
    if test.these_words and finding.words > 1:
        doubts.append(
            f"The test of {column} compares rows within {counted(finding.words, 'word')}, which is "
            "too few to show that its result holds for other words."
        )
    elif few_words:
        doubts.append(
            f"With only {counted(finding.words, 'different word')}, the test of {column} can "
            "detect little. The ordinary χ² test (p_rows) describes these words alone."
        )
    # Cochran's rule. It matters only where the doubts above point to the ordinary test.
    cited = few_words or test.p_rows <= SIGNIFICANT < test.p_value
    if cited and (test.expected.min() < 1 or (test.expected < 5).mean() > 0.2):
        doubts.append(f"Some classes or values of {column} are too rare for an ordinary χ² test.")
    return sentence, doubts


def outcome(test: Mapping[Any, Any]) -> str:
    """A row of the table `tests`, as a paper would report it."""
    units = [counted(test["rows"], "row"), counted(test["words"], "word")]
    units += [counted(int(test["texts"]), "text")] if pd.notna(test.get("texts")) else []
    if pd.isna(test["p_value"]):
        return f"For {test['column']} ({', '.join(units)}), there was too little data for a test."
    return (
        f"For {test['column']} ({', '.join(units)}), p was {test['p_value']:.2g} and Cramér's V "
        f"{test['adjusted_v']:.2f}, against {test['chance_v']:.2f} by chance."
    )
