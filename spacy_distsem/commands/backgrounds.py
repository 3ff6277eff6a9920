"""The method and the background space, as the commands for terms take them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, cast, get_args

from spacy_distsem.commands.run import Run
from spacy_distsem.core.defaults import METHOD, PRESET, FewShotMethod, Preset, TunedMethod
from spacy_distsem.core.errors import DistsemError, require_choice
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.sources import CorpusSource
from spacy_distsem.terms.alacarte import fit_alacarte
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.learners import Learner
from spacy_distsem.terms.nonce2vec import NonceSettings
from spacy_distsem.terms.parameters import ParamsSource, check_params, read_params
from spacy_distsem.vectors.loading import SpaceSource


def choose_method(
    run: Run, method: str | None, params: ParamsSource | None, choices: Collection[str]
) -> tuple[str, dict[str, Any]]:
    """The method, which saved settings may name, and its checked settings."""
    run.reads(params, aid=True)
    tuned_for, given = (None, {}) if params is None else read_params(params)
    if method and tuned_for and method != tuned_for:
        remedy = f"leave out --params, as {method} has no settings"
        if method in get_args(TunedMethod):
            remedy = f"make others with `distsem tune --method {method}`"
        raise DistsemError(
            f"The settings in --params are for {tuned_for}, not {method}. Leave out --method, or "
            f"{remedy}."
        )
    chosen = method or tuned_for or METHOD
    require_choice("method", chosen, choices)
    check_params(chosen, given)
    return chosen, given


def open_background(run: Run, source: SpaceSource, method: str) -> Background:
    """Load a space, and refuse at once if the method cannot use it."""
    background = Background(run.space(source), run.lang)
    if method == "nonce2vec":
        _ = background.output_weights
    return background


def open_map_corpus(
    run: Run, source: CorpusSource | None, background: Background, method: str
) -> CorpusReader | None:
    """The corpus for the à la carte map, if one was given to a method that uses the map."""
    if source is None:
        return None
    if method not in ("blend", "alacarte"):
        raise DistsemError(
            f"The method {method} uses no à la carte map. Leave out --map-corpus, or choose the "
            "method blend or alacarte."
        )
    return run.corpus(source, against=background.space)


def with_alacarte(
    background: Background, corpus: CorpusReader, preset: Preset, seed: int
) -> Background:
    """The background with à la carte maps that were fitted on a corpus."""
    space, text = background.space, corpus.read_keyed(preset=preset)
    ids = space.rows(text.keys.values)[text.keys.ids]
    maps = fit_alacarte(space, ids, text.sentence_offsets, seed=seed)
    if maps is None:
        raise DistsemError(
            f"{len(text):,} words are too few to fit an à la carte map for {space.dim} "
            "dimensions. Give a larger corpus with --map-corpus, or choose the method blend."
        )
    return Background(replace(space, alacarte=maps), background.lang)


def open_learner(
    run: Run,
    space: SpaceSource,
    method: str | None,
    params: ParamsSource | None,
    map_corpus: CorpusSource | None,
    seed: int,
) -> Learner:
    """A learner for the benchmarks that bring their own sentences."""
    chosen, given = choose_method(run, method, params, get_args(FewShotMethod))
    background = open_background(run, space, chosen)
    if (reader := open_map_corpus(run, map_corpus, background, chosen)) is not None:
        background = with_alacarte(background, reader, background.space.preset or PRESET, seed)
    if chosen == "alacarte" and background.space.alacarte is None:
        raise DistsemError(
            "This space has no à la carte map. Give a large corpus to fit one on, with "
            "--map-corpus, or choose the method blend."
        )
    settings = NonceSettings(**given)
    return Learner(background, cast("FewShotMethod", chosen), settings, seed)
