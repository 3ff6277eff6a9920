"""Choose the corpus on which to tune."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.run import TEXT, Run, described
from spacy_distsem.core.defaults import FEATURE_CONTEXTS, FEATURE_PRESET, SPACE, Preset
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.sources import CorpusSource
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.language.language import language_for
from spacy_distsem.reporting import term_figures
from spacy_distsem.terms.characterization import (
    decile_table,
    distance_table,
    ranking_table,
    standings,
)
from spacy_distsem.terms.context_features import (
    Measures,
    Reference,
    relative_frequencies,
    term_context_features,
)
from spacy_distsem.terms.lists import TermsSource
from spacy_distsem.terms.wordnets import synset_counts
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource

TARGET = "target"


def _methods(record: Record) -> str:
    ranked = record.tables["corpora"].dropna(subset="features_won")
    return (
        f"Candidate corpora ({', '.join(ranked['corpus'])}) were ranked by how closely the deciles "
        "of their context features match those of the corpus under study (Meyer et al. 2019), and "
        f"“{record.figures['chosen']}” was chosen for tuning."
    )


@Command(
    title="Corpus ranking",
    methods=_methods,
    charts=term_figures.features,
    notes={"ranking": "For each feature, the candidates from nearest to farthest."},
    reads=TEXT,
)
def characterize(
    run: Run,
    corpus: options.Corpus,
    *,
    terms: Annotated[TermsSource, Option("The terms under study: a list or a network.")],
    tuning_terms: Annotated[TermsSource, Option("The terms to look up in the candidates.")],
    candidate: Annotated[
        Sequence[str],
        Option("A candidate corpus. May be repeated.", "NAME=PATH", typed=list[str], setting=False),
    ] = (),
    candidates: Annotated[
        Mapping[str, CorpusSource] | str | Path | None,
        Option("A folder with a candidate in each entry.", "FOLDER", setting=False),
    ] = None,
    output: options.RecordOutput = None,
    space: Annotated[SpaceSource, Option("The space whose counts give word frequencies.")] = SPACE,
    wordnet: Annotated[
        options.Place,
        Option("An Open Multilingual Wordnet .tab file.", shown="built in, or NLTK's"),
    ] = None,
    preset: options.Preset = FEATURE_PRESET,
    min_contexts: Annotated[
        int, Option("A candidate with fewer is not ranked.", least=1)
    ] = FEATURE_CONTEXTS,
    processes: options.Processes = None,
) -> Result[str]:
    """Find the corpus whose contexts are most like your terms' contexts, to tune on.

    `tune` takes the saved result in place of a corpus. In Python, `candidates` may map names to
    corpora.

    Example: `distsem characterize quine --terms terms.txt --candidate wiki=wikipedia --candidate
    law=cases --tuning-terms legal.txt -o choice.json`

    Returns:
        The chosen candidate's name. The tables are `ranking` (the paper's Table 1: rank, and a
        column for each feature), `corpora` (corpus, contexts, terms_found, features_won,
        mean_rank), `distances` (feature, corpus, distance, rank) and `deciles` (corpus, feature,
        decile, value).
    """
    loaded, sources = run.space(space), _named(candidates, candidate)
    lang = run.lang
    readers = {
        name: run.corpus(source, against=loaded)
        for name, source in {TARGET: corpus, **sources}.items()
    }
    own, tuning = (TermMatcher(run.terms(each), lang) for each in (terms, tuning_terms))
    run.reads(wordnet, aid=True)
    require_usable(loaded, [], context=readers[TARGET].sample(), lang=lang)
    reference = Reference(lang, relative_frequencies(loaded), synset_counts(lang, wordnet))

    features, rows = {}, []
    doubts = []
    for name, reader in readers.items():
        matcher = own if name == TARGET else tuning
        contexts, missing = _contexts(reader, matcher, reference, preset, processes)
        rows.append((name, len(contexts), len(matcher.terms) - len(missing)))
        if len(contexts) >= min_contexts:
            features[name] = contexts
            if missing:
                doubts.append(f"Not found in the {name} corpus: {listed(missing)}.")
        elif name == TARGET:
            raise DistsemError(
                f"The terms have {counted(len(contexts), 'context')} in the corpus, and "
                f"{min_contexts} are needed. Check the terms' spelling, or lower --min-contexts. "
                f"Never found: {listed(missing) or 'none'}."
            )
        else:
            doubts.append(
                f"{name} is not ranked: it has {counted(len(contexts), 'context')} of the tuning "
                f"terms, and {min_contexts} are needed."
            )
    if len(features) < 2:
        found = listed(f"{name} has {count}" for name, count, _ in rows[1:])
        raise DistsemError(
            f"No candidate has the {min_contexts} contexts of the tuning terms that are needed "
            f"({found}). Give larger candidates, or commoner tuning terms."
        )
    if not language_for(lang).wordnet and reference.synsets is None:
        doubts.append(
            f"Polysemy is left out, for want of a wordnet for {lang!r}. Give one with --wordnet, "
            "or run: python -m nltk.downloader omw-1.4"
        )

    deciles = decile_table(features)
    distances = distance_table(deciles, TARGET)
    order = standings(distances)
    chosen = order["corpus"].iloc[0]
    corpora = pd.DataFrame(rows, columns=["corpus", "contexts", "terms_found"])
    chosen_source = sources[chosen]
    return Result(
        question=f"Which other corpus is most like {described(corpus, readers[TARGET])}?",
        value=chosen,
        answers=[_verdict(order, distances["feature"].nunique())],
        doubts=doubts,
        figures={
            "chosen": chosen,
            "chosen_path": str(chosen_source) if isinstance(chosen_source, str | Path) else None,
        },
        tables={
            "ranking": ranking_table(distances),
            "corpora": corpora.merge(order, "left").astype({"features_won": "Int64"}),
            "distances": distances,
            "deciles": deciles,
        },
        shown=["ranking", "corpora"],
    )


def _verdict(order: pd.DataFrame, features: int) -> str:
    """The choice, and how clear it was."""
    chosen, won = order["corpus"].iloc[0], order["features_won"].iloc[0]
    if len(order) == 1:
        return (
            f"{chosen} is the only ranked candidate, so nothing shows that it is like the corpus."
        )
    verdict = (
        f"Tune on {chosen}. Of {counted(len(order), 'ranked candidate')}, its contexts are "
        f"nearest to the corpus's on {won} of {features} features."
    )
    if order["features_won"].sum() > features:
        verdict += " A tied feature counts for each candidate."
    if level := order.loc[order["features_won"] == won, "corpus"].tolist()[1:]:
        verdict += f" It is a close choice: as many are won by {listed(level)}."
    return verdict


def _named(
    candidates: Mapping[str, CorpusSource] | str | Path | None, pairs: Sequence[str]
) -> dict[str, CorpusSource]:
    """The candidates by name: those of a mapping or a folder, and those given as NAME=PATH."""
    if not isinstance(candidates, str | Path):
        named = dict(candidates or {})
    elif Path(candidates).is_dir():
        entries = sorted(Path(candidates).iterdir())
        named = {entry.name: entry for entry in entries if not entry.name.startswith(".")}
    else:
        raise DistsemError(f"There is no folder {candidates}. Give one that holds the candidates.")
    for pair in pairs:
        name, _, path = pair.partition("=")
        if not name or not path or name in named:
            raise DistsemError(f"Write --candidate {pair} as NAME=PATH, with a name of its own.")
        named[name] = Path(path).expanduser()
    if not named:
        raise DistsemError("There is no candidate corpus. Give some with --candidate NAME=PATH.")
    if TARGET in named:
        raise DistsemError(f"{TARGET!r} names the corpus under study. Rename that candidate.")
    return named


def _contexts(
    reader: CorpusReader,
    matcher: TermMatcher,
    reference: Reference,
    preset: Preset,
    processes: int | None,
) -> tuple[Measures, list[str]]:
    """The features of every context, and the terms that have none."""
    measure = partial(term_context_features, terms=matcher, reference=reference, preset=preset)
    features, numbers = zip(*reader.map_batches(measure, processes=processes), strict=True)
    found = set(np.concatenate(numbers).tolist())
    missing = [term.name for number, term in enumerate(matcher.terms) if number not in found]
    return np.concatenate(features), missing
