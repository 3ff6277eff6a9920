"""Compare each term between groups, and describe its use in each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from spacy_distsem.comparison.change import FEWEST_UNITS, difference
from spacy_distsem.comparison.samples import Sample
from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.core.progress import track
from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.terms.contexts import term_random
from spacy_distsem.vectors.space import Space
from spacy_distsem.word_senses.induction import distinct_uses, divide
from spacy_distsem.word_senses.inventory import rows_by_value
from spacy_distsem.word_senses.profiles import Profiler
from spacy_distsem.word_senses.reader import SenseReader

_FEWEST_PERMUTATIONS = 1999
# Enough that a term can pass the correction even if it is the only one that differs.
_PERMUTATIONS_PER_TERM = 40
_CHANGES = ["term", "change", "low", "high", "p_uncorrected", "uses", "groups"]
_GROUPS = ["term", "group", "uses", "units", "from_others", "neighbors", "typical_words"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """The tables of `compare`, whose docstring lists their columns."""

    changes: pd.DataFrame
    groups: pd.DataFrame
    sense_shares: pd.DataFrame
    lines: pd.DataFrame


def compare_terms(
    sample: Sample,
    units: Positions,
    texts: Positions | None,
    terms: list[str],
    space: Space,
    *,
    encoder: str | Path | None,
    lang: str,
    seed: int,
) -> Comparison:
    """A term that fewer than two groups use in enough units gets a row with no figures."""
    from scipy.stats import false_discovery_control

    reader, profiler = SenseReader.of(space, encoder, lang), Profiler(space)
    permutations = max(_FEWEST_PERMUTATIONS, _PERMUTATIONS_PER_TERM * len(terms))
    rows_of = dict(rows_by_value(Coded.of(sample.uses["term"])))
    all_groups, concordance = Coded.of(sample.uses["group"]), sample.rows
    changes: list[tuple[object, ...]] = []
    described, shares, lines = [], [], []
    for term in track(terms, "Comparing"):
        if (rows := rows_of.get(term)) is None:
            changes.append((term, *[np.nan] * 4, 0, 0))
            continue
        uses = uses_from_rows(concordance.take(rows.tolist()), lang)
        vectors, groups = reader.read(uses), all_groups.take(rows)
        # A repeated line is one piece of evidence.
        own_rows = [
            own[distinct_uses(vectors[own, : space.dim])] for _, own in rows_by_value(groups)
        ]
        unit_counts = [len(np.unique(units[rows[own]])) for own in own_rows]
        tested = [group for group, count in enumerate(unit_counts) if count >= FEWEST_UNITS]
        figures, from_others = np.full(4, np.nan), np.full(len(own_rows), np.nan)
        if len(tested) > 1:
            kept = np.concatenate([own_rows[group] for group in tested])
            found = difference(
                vectors[kept] / np.float32(reader.sense_distance**0.5),
                units[rows[kept]],
                np.repeat(np.arange(len(tested)), [len(own_rows[group]) for group in tested]),
                None if texts is None else texts[rows[kept]],
                permutations=permutations,
                random=term_random(term, seed),
            )
            figures[:] = found.change, found.low, found.high, found.p_value
            from_others[tested] = found.from_others
        counts = [sample.counts[term, group] for group in groups.values]
        changes.append((term, *figures, sum(counts), len(tested)))

        division = divide(vectors, reader, seed=seed)
        senses, labels = division.assign(vectors), division.labels(term)
        count = len(own_rows)
        for number, profile in enumerate(
            profiler.profiles(uses, vectors, groups.ids.astype(np.int64), count)
        ):
            group = groups.values[number]
            words = ", ".join(profile.neighbors), ", ".join(profile.typical_words)
            described.append(
                (term, group, counts[number], unit_counts[number], from_others[number], *words)
            )
            lines += [(term, group, *line) for line in profile.lines]
        by_sense = profiler.profiles(uses, vectors, senses, len(labels))
        for number, group in enumerate(groups.values):
            own = senses[(groups.ids == number) & (senses >= 0)]
            for sense, size in enumerate(
                np.bincount(own, minlength=len(labels)) if len(own) else ()
            ):
                typical = ", ".join(by_sense[sense].typical_words)
                shares.append((term, group, labels[sense], size / len(own), typical))

    table = pd.DataFrame(changes, columns=_CHANGES)
    raw = table["p_uncorrected"].dropna()
    table.insert(4, "p_value", pd.Series(false_discovery_control(raw.to_numpy(float)), raw.index))
    return Comparison(
        table.sort_values(["p_value", "change"], ascending=[True, False], ignore_index=True),
        pd.DataFrame(described, columns=_GROUPS),
        pd.DataFrame(shares, columns=["term", "group", "sense", "share", "typical_words"]),
        pd.DataFrame(lines, columns=["term", "group", "left", "node", "right"]),
    )
