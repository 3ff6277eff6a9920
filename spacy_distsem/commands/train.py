"""Train a space on a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from loky import cpu_count

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import METHODS, applying
from spacy_distsem.commands.run import TEXT, Run, described
from spacy_distsem.core.defaults import LANG, PRESET, SEED, TRAINING_METHOD, Preset, TrainingMethod
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.keyed import KeyedText
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.language.language import language_for
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure, table_of
from spacy_distsem.reporting.methods import settings_named
from spacy_distsem.terms.alacarte import fit_alacarte
from spacy_distsem.terms.lists import TermsSource
from spacy_distsem.training.methods import train_space
from spacy_distsem.training.settings import Settings, check_settings, choose_settings
from spacy_distsem.training.vocabulary import RankedText, rank_words
from spacy_distsem.vectors.foreign import is_english
from spacy_distsem.vectors.health import shared_rows, zero_rows
from spacy_distsem.vectors.loading import load_space, take_rows
from spacy_distsem.vectors.nearest import nearest
from spacy_distsem.vectors.space import Space

_SMALL_CORPUS = 1_000_000
_LARGE_CORPUS = 5_000_000
_FEW_USES = 10
_EXAMPLES = 8


_setting = partial(Option, panel="Settings (by default, to suit the corpus)", setting=False)


def _methods(record: Record) -> str:
    settings, figures = record.settings, record.figures
    return (
        f"Vectors for {counted(figures['vocabulary'], 'word')} were trained on a corpus of "
        f"{counted(figures['words'], 'word')} with {METHODS[settings['method']]}, using "
        f"{settings_named(settings)}."
    ) + bool(settings.get("senses")) * " A word's senses were induced first, and trained apart."


def _charts(record: Record) -> Iterator[Figure]:
    if len(loss := table_of(record, "loss")):
        spec = charts.lines(pick(loss, x="epoch", y="loss"), ("Epoch", "Loss"))
        yield Figure("loss", "Loss during training", "", spec)


@Command(title="Training", methods=_methods, charts=_charts, reads=TEXT)
def train(
    run: Run,
    corpus: options.Corpus,
    *,
    output: options.SpaceOutput = None,
    method: Annotated[
        TrainingMethod, Option("The last three are gensim's, and use one thread.")
    ] = TRAINING_METHOD,
    terms: Annotated[
        TermsSource | None, Option("A file of terms, each of which is trained as one word.")
    ] = None,
    senses: Annotated[
        bool,
        Option(
            "Give each sense its own vector (bank_1, bank_2), for the --terms or else for common "
            "words."
        ),
    ] = False,
    dim: Annotated[int | None, _setting("The length of each vector.")] = None,
    window: Annotated[int | None, _setting("Context words on each side.")] = None,
    epochs: Annotated[int | None, _setting("Passes over the corpus.")] = None,
    min_count: Annotated[int | None, _setting("Leave out rarer words, other than terms.")] = None,
    sample: Annotated[
        float | None, _setting("Thin out words above this share of the corpus; 0 for none.")
    ] = None,
    negative: Annotated[int | None, _setting("Noise words for each observed pair.")] = None,
    learning_rate: Annotated[float | None, _setting("The size of the first steps.")] = None,
    x_max: Annotated[float | None, _setting("GloVe: the count that gets full weight.")] = None,
    preset: options.Preset = PRESET,
    threads: options.Processes = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = SEED,
) -> Result[Space]:
    """Train word vectors on a corpus.

    The same seed gives the same vectors, on any number of threads.

    Example: `distsem train texts -o my_space --method glove --terms terms.txt`

    Returns:
        In `value`: the space. The tables are `neighbors` (word, count, neighbors), a sample by
        which to judge the space, `terms` (term, count) and `senses` (sense, count, neighbors) with
        those options, and for GloVe `loss` (epoch, loss).
    """
    named = {"dim": dim, "window": window, "epochs": epochs, "min_count": min_count}
    tuning = {
        "sample": sample,
        "negative": negative,
        "learning_rate": learning_rate,
        "x_max": x_max,
    }
    given = {name: value for name, value in (named | tuning).items() if value is not None}
    check_settings(method, given)
    reader = run.corpus(corpus)
    listed_terms = [] if terms is None else run.terms(terms)
    result = train_on(reader, method, given, listed_terms, preset, seed, senses, threads, scheduler)
    result.question = f"What vectors does {described(corpus, reader)} give its words?"
    if output is not None:
        result.value.save(output)
    return result


def train_on(
    reader: CorpusReader,
    method: TrainingMethod,
    given: dict[str, Any],
    listed_terms: list[Term],
    preset: Preset,
    seed: int,
    senses: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
) -> Result[Space]:
    """Train with the `given` settings, and others that suit the corpus's size."""
    matcher = TermMatcher(listed_terms, reader.lang) if listed_terms else None

    text = reader.read_keyed(
        preset=preset,
        terms=matcher,
        processes=threads if threads == 1 else None,
        scheduler=scheduler,
    )
    words, units = text.words, len(text)
    term_counts = _term_counts(text, listed_terms)
    settings = choose_settings(method, units, given)
    keys = [term.key for term in listed_terms]
    threads = threads or cpu_count()
    split: dict[str, list[str]] = {}
    if senses:
        text, split = _split_senses(text, keys, reader.lang, threads, seed)
    sense_keys = [key for labels in split.values() for key in labels]
    ranked = rank_words(text, min_count=settings.min_count, keep=keys + sense_keys)
    del text
    space = _fit(ranked, settings, threads, seed)

    losses = space.meta.get("losses")
    recipe = settings.in_effect() | {"dim": space.dim, "seed": seed}
    space = replace(
        space,
        preset=preset,
        # Without --lang, the text may be in any language.
        lang=reader.lang if reader.lang != LANG or is_english(space.words) else None,
        meta={
            "training": recipe,
            "corpus_words": units,
            "terms": {term.name: list(term.forms) for term in listed_terms},
            **({"senses": split} if senses else {}),
        },
    )
    tables = {"neighbors": _neighbor_table(space, _examples(space, keys))}
    summary = []
    if senses:
        rows = [space.index[key] for key in sense_keys if key in space.index]
        tables["senses"] = _neighbor_table(space, rows).rename(columns={"word": "sense"})
        summary.append(
            f"Split {counted(len(split), 'word')} into senses, which take their place in the "
            f"space: {listed(sense_keys)}."
            if split
            else "No word showed more than one sense."
        )
    if listed_terms:
        tables["terms"] = pd.DataFrame(list(term_counts.items()), columns=["term", "count"])
    if losses:
        tables["loss"] = pd.DataFrame({"epoch": range(1, len(losses) + 1), "loss": losses})
    coverage = 0 if space.counts is None else int(space.counts.sum()) / units
    return Result(
        value=space,
        answers=[
            f"Trained {counted(len(space), 'vector')} of {space.dim} dimensions on "
            f"{counted(words, 'word')}. They cover {coverage:.1%} of the running text.",
            *summary,
        ],
        details=[
            "Settings: " + ", ".join(f"{k.replace('_', '-')} {v}" for k, v in recipe.items()) + "."
        ],
        doubts=_doubts(space, ranked, settings, words, term_counts),
        figures={"words": words, "vocabulary": len(space), "dim": space.dim, "coverage": coverage},
        tables=tables,
        shown=["senses" if split else "neighbors"],
        settings=recipe,
    )


def _fit(text: RankedText, settings: Settings, threads: int, seed: int) -> Space:
    """Train, fit the à la carte map, and leave out the words that got no vector."""
    space = train_space(text, settings, threads=threads, seed=seed)
    alacarte = fit_alacarte(space, text.ids, text.sentence_offsets, seed=seed)
    space = replace(space, alacarte=alacarte)
    if len(zero := zero_rows(space)):
        return take_rows(space, np.setdiff1d(np.arange(len(space)), zero))
    return space


def _split_senses(
    text: KeyedText, terms: list[str], lang: str, threads: int, seed: int
) -> tuple[KeyedText, dict[str, list[str]]]:
    """Read contexts with `en` if the corpus is small and English, or else with its own space."""
    from spacy_distsem.word_senses.text import split_senses

    settings = choose_settings(TRAINING_METHOD, len(text), {})
    ranked = rank_words(text, min_count=settings.min_count)
    if language_for(lang).space and is_english(ranked.words) and len(text) < _LARGE_CORPUS:
        space = load_space(str(language_for(lang).space))
    else:
        space = _fit(ranked, settings, threads, seed)
    del ranked
    return split_senses(text, space, terms or None, lang=lang, seed=seed)


def _term_counts(text: KeyedText, terms: Sequence[Term]) -> dict[str, int]:
    if not terms:
        return {}
    counts = text.keys.tally()
    found = {term.name: counts.get(term.key, 0) for term in terms}
    if not any(found.values()):
        raise DistsemError(
            f"None of the terms occurs in the corpus ({listed(found)}). Check their spelling, or "
            "leave out --terms."
        )
    return found


def _examples(space: Space, terms: list[str]) -> list[int]:
    """The rows of the first terms, or else of fairly common words."""
    rows = [row for row in space.rows(terms).tolist() if row >= 0][:_EXAMPLES]
    last = min(len(space) - 1, max(len(space) // 20, 200))
    return rows or np.unique(np.linspace(last // 4, last, _EXAMPLES, dtype=int)).tolist()


def _neighbor_table(space: Space, rows: list[int]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "word": [space.words[row] for row in rows],
            "count": None if space.counts is None else space.counts[rows],
            "neighbors": [
                ", ".join(space.words[other] for other in nearest(space, row, 6)[0]) for row in rows
            ],
        }
    )


def _doubts(
    space: Space, text: RankedText, settings: Settings, words: int, terms: dict[str, int]
) -> list[str]:
    lacking = [word for word in text.words if word not in space.index]
    shared = [space.words[row] for group in shared_rows(space) for row in group]
    absent = [term for term, count in terms.items() if not count]
    rare = [term for term, count in terms.items() if 0 < count < _FEW_USES]
    doubts = {
        f"{counted(words, 'word')} is little text, so many neighbours will be accidents. Test "
        "them with `distsem neighbors --retrain`, or learn terms against a large background with "
        "`distsem learn`.": words < _SMALL_CORPUS,
        "GloVe needs a large corpus. On so little text, `--method skipgram` or `ppmi` "
        "gives far better neighbours.": settings.method == "glove" and words < _LARGE_CORPUS,
        f"The corpus supports only {space.dim} dimensions.": space.dim < settings.dim,
        f"Left out for want of contexts: {listed(lacking)}.": bool(lacking),
        f"Words with the very same contexts share vectors: {listed(shared)}.": bool(shared),
        f"These terms never occur, and have no vectors: {listed(absent, 50)}.": bool(absent),
        f"These terms occur fewer than {_FEW_USES} times, so their vectors are unreliable: "
        f"{listed(rare, 50)}.": bool(rare),
    }
    return applying(doubts)
