"""Choose the corpus on which to tune."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.core.defaults import FEATURE_CONTEXTS, FEATURE_PRESET, LANG, SPACE, Preset
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.sources import CorpusSource, open_corpus
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.language.language import language_for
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
from spacy_distsem.terms.lists import TermsSource, read_terms
from spacy_distsem.terms.wordnets import synset_counts
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource, load_space

TARGET = "target"


def characterize(
    corpus: CorpusSource,
    *,
    terms: TermsSource,
    candidates: Mapping[str, CorpusSource] | str | Path,
    tuning_terms: TermsSource,
    output: str | Path | None = None,
    space: SpaceSource = SPACE,
    wordnet: str | Path | None = None,
    preset: Preset = FEATURE_PRESET,
    min_contexts: int = FEATURE_CONTEXTS,
    lang: str | None = None,
    encoding: str | None = None,
    processes: int | None = None,
) -> Result[str]:
    """Rank candidate corpora by how like the target's contexts theirs are (Meyer et al., 3.3).

    Args:
        corpus: The target corpus, in which `terms` are looked up.
        candidates: Corpora by name, or a folder with one in each entry. `tuning_terms` are looked
            up in them.
        output: A JSON file for the result, which `tune` takes in place of a corpus.
        space: Its counts are the reference frequencies.
        wordnet: An Open Multilingual Wordnet `.tab` file; by default NLTK's, outside English.
        min_contexts: A candidate with fewer is named and not ranked.

    Returns:
        The chosen candidate's name. The tables are `ranking` (the paper's Table 1: rank, and a
        column for each feature), `corpora` (corpus, contexts, terms_found, features_won,
        mean_rank), `distances` (feature, corpus, distance, rank) and `deciles` (corpus, feature,
        decile, value).
    """
    require_at_least(1, min_contexts=min_contexts)
    loaded = load_space(space)
    lang = (lang or loaded.lang or LANG).lower()
    sources = _named(candidates)
    readers = {
        name: open_corpus(source, lang=lang, encoding=encoding)
        for name, source in {TARGET: corpus, **sources}.items()
    }
    paths = [reader.paths for reader in readers.values()]
    check_output(output, paths, terms, tuning_terms)
    own, tuning = (
        TermMatcher(read_terms(t, encoding=encoding), lang) for t in (terms, tuning_terms)
    )
    opening = next(readers[TARGET].documents()).text[:50_000]
    require_usable(loaded, [], context=[opening], lang=lang)
    reference = Reference(lang, relative_frequencies(loaded), synset_counts(lang, wordnet))

    features, rows = {}, []
    doubts = [doubt for reader in readers.values() for doubt in reader.doubts]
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
        command="characterize",
        value=chosen,
        summary=[_verdict(order, distances["feature"].nunique())],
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
        settings={
            "space": name_of(space),
            "wordnet": name_of(wordnet),
            "preset": preset,
            "min_contexts": min_contexts,
            "lang": lang,
        },
        inputs=input_hashes(*paths, terms, tuning_terms, space, wordnet),
    ).keep_as(output)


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


def candidates_in(folder: str | Path) -> dict[str, CorpusSource]:
    """Each file or folder in a folder, under its name."""
    if not Path(folder).is_dir():
        raise DistsemError(f"There is no folder {folder}. Give one that holds the candidates.")
    entries = sorted(Path(folder).iterdir())
    return {entry.name: entry for entry in entries if not entry.name.startswith(".")}


def _named(candidates: Mapping[str, CorpusSource] | str | Path) -> Mapping[str, CorpusSource]:
    named = candidates_in(candidates) if isinstance(candidates, str | Path) else candidates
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
