"""Choose a method's settings on pseudo-terms, without looking at the terms under study."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from spacy_distsem.commands.backgrounds import open_background
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import space_paths
from spacy_distsem.core import defaults
from spacy_distsem.core.defaults import PRESET, SEED, SPACE, Objective, Preset, TunedMethod
from spacy_distsem.core.errors import DistsemError, require_at_least, require_choice
from spacy_distsem.core.parallel import checkpoints, map_shards
from spacy_distsem.core.progress import track
from spacy_distsem.core.results import load_record
from spacy_distsem.core.storage import atomic_file
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.sources import CorpusSource, open_corpus
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.terms.blend import general_usage
from spacy_distsem.terms.contexts import collect_contexts
from spacy_distsem.terms.lists import TermsSource, read_terms
from spacy_distsem.terms.parameters import ParamsSource, check_params, read_object
from spacy_distsem.terms.pseudo import FEWEST_CONTEXTS, PseudoCorpus, pseudo_corpus
from spacy_distsem.terms.tuning import GRIDS, SCORES, Trials, influence, settings_to_try
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource

_SAMPLES = 3
_SECONDS_A_CONTEXT = {"nonce2vec": 1.2e-5, "word2vec": 2e-4}
_TELLING_GAP = 0.1
# Over the root of the number of terms, this is more than `recovery` reaches on scrambled text.
_CHANCE_RECOVERY = 0.12


def tune(
    corpus: CorpusSource,
    *,
    terms: TermsSource,
    method: TunedMethod = defaults.TUNED_METHOD,
    output: str | Path | None = None,
    objective: Objective = defaults.OBJECTIVE,
    space: SpaceSource = SPACE,
    grid: ParamsSource | None = None,
    trials: int | None = None,
    contexts: int = defaults.TUNING_CONTEXTS,
    pairs: int = defaults.TUNING_PAIRS,
    preset: Preset | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    seed: int = SEED,
) -> Result[dict[str, Any]]:
    """Try settings on pseudo-terms, and keep the best for `learn`. An interrupted run resumes.

    Args:
        corpus: The tuning corpus, or the saved result of `characterize`, which chose one.
        terms: The tuning terms, which should not be those under study.
        output: The JSON file for the best settings.
        objective: `recovery` asks how well the terms' known general usage is recovered from their
            contexts. `paper` is the cosine between a pseudo-term and its terms' midpoint.
        grid: The values to try for each setting, as a mapping or a JSON file.
        trials: The most settings to try. A larger grid is sampled at random.
        contexts, pairs: The size of each pseudo-term's corpus, and their number.

    Returns:
        In `value`: the best settings. The tables are `trials` (trial, each setting, recovery,
        paper, wrong_pair), best first, of which `best_trials` is the head; `influence`
        (parameter, value, trials, mean_score, influence); and `samples` (pseudo_term, context).
    """
    require_choice("method", method, get_args(TunedMethod))
    require_choice("objective", objective, get_args(Objective))
    require_at_least(1, trials=trials)
    require_at_least(2, pairs=pairs)
    require_at_least(FEWEST_CONTEXTS, contexts=contexts)
    require_at_least(0, seed=seed)
    values = _read_grid(method, grid)
    most = min(trials or defaults.TRIALS[method], defaults.MOST_TRIALS)
    settings = settings_to_try(
        values, most if trials or grid is None else defaults.MOST_TRIALS, seed
    )
    background = open_background(space, lang, method)
    preset = preset or background.space.preset or PRESET
    reader = open_corpus(_chosen_corpus(corpus), lang=background.lang, encoding=encoding)
    inputs = [reader.paths, terms, space_paths(space), grid]
    check_output(output, corpus, *inputs)
    matcher = TermMatcher(read_terms(terms, encoding=encoding), reader.lang)
    found = collect_contexts(
        reader, matcher, most=contexts, preset=preset, processes=processes, seed=seed
    ).contexts
    is_alone = method == "word2vec" and objective == "paper"
    try:
        require_usable(background.space, [], context=found.words.tolist(), lang=lang)
        has_background = True
    except DistsemError:
        if not is_alone:
            raise
        has_background = False
    unknown = [
        term
        for term in matcher.terms
        if objective == "recovery" and general_usage(background, term).reliability < 1
    ]
    usable = [number for number, term in enumerate(matcher.terms) if term not in unknown]
    pseudo = pseudo_corpus(matcher.terms, found, usable, size=contexts, pairs=pairs, seed=seed)
    run = Trials(method, pseudo, background if has_background else None, seed)

    with ExitStack() as stack:
        saved = None
        if output is not None:
            key = [method, settings, seed, pseudo.units, *_content(run)]
            saved = stack.enter_context(
                checkpoints(output, key, encode=lambda s: json.dumps(s).encode(), decode=json.loads)
            )
        seconds = _SECONDS_A_CONTEXT[method] * len(pseudo.contexts) * len(settings)
        scores = map_shards(
            run,
            settings,
            processes=processes,
            scheduler=scheduler,
            saved=saved,
            expected_seconds=seconds,
        )
        table = pd.DataFrame(settings)
        table[list(SCORES)] = list(track(scores, "Trying settings", len(settings)))
        table.insert(0, "trial", range(1, len(table) + 1))
        table = table.sort_values(objective, ascending=False, kind="stable")
        if table[objective].isna().all():
            raise DistsemError(
                "No setting could be scored. Lower the learning rates, or give more contexts."
            )
        best = {"method": method} | settings[int(table.index[0])]
        if output is not None:
            with atomic_file(output) as partial:
                partial.write_text(json.dumps(best, indent=2) + "\n", encoding="utf-8")

    effects = influence(table, [name for name in values if len(values[name]) > 1], objective)
    table = table.reset_index(drop=True)
    counts = np.bincount(found.term, minlength=len(matcher.terms))
    rare = [t.name for t, n in zip(matcher.terms, counts, strict=True) if n < pseudo.size]
    recovered = table["recovery"][0]
    doubts = {
        f"The winner recovers next to nothing of what the terms mean ({recovered:.3f}, where "
        "chance is 0), so its lead may be luck. Tune on more terms and contexts, or on a wider "
        "--grid.": recovered < _CHANCE_RECOVERY / len(pseudo.terms) ** 0.5,
        f"Too few terms have {contexts} contexts, so each has {pseudo.size}. Settings that suit "
        "so few may not suit more.": pseudo.size < contexts - 1,
        f"The terms make only {counted(len(pseudo.pairs), 'pair')}.": len(pseudo.pairs) < pairs,
        f"Left out, with fewer than {pseudo.size} contexts: {listed(rare, 50)}.": bool(rare),
        f"Left out, as the background lacks them: {listed(t.name for t in unknown)}.": unknown,
        f"{counted(int(table['paper'].isna().sum()), 'setting')} diverged.": table["paper"].hasnans,
        "The winner is nearly as close to the midpoints of wrong pairs, so the paper's objective "
        "does not show that it learns anything. Prefer --objective recovery.": objective == "paper"
        and table["paper"][0] - table["wrong_pair"][0] < _TELLING_GAP,
    }
    return Result(
        command="tune",
        value=best,
        summary=_summary(table, effects, best, objective, pseudo, saved.reused if saved else 0),
        doubts=[*reader.doubts, *(doubt for doubt, applies in doubts.items() if applies)],
        figures={"best": best, "score": table[objective][0]}
        | {name: table[name][0] for name in SCORES},
        tables={
            "best_trials": table.head(5),
            "influence": effects,
            "trials": table,
            "samples": _samples(pseudo),
        },
        shown=["best_trials", "influence"],
        settings={"method": method, "objective": objective, "space": name_of(space)}
        | {"grid": values, "trials": len(settings), "contexts": pseudo.size}
        | {"pairs": len(pseudo.pairs), "preset": preset, "lang": reader.lang, "seed": seed},
        inputs=input_hashes(*inputs),
    ).keep_with(output)


def _read_grid(method: TunedMethod, source: ParamsSource | None) -> dict[str, list[Any]]:
    if source is None:
        return GRIDS[method]
    example = '{"learning_rate": [0.5, 1], "window": [5, 15]}'
    grid = {}
    for name, given in read_object(source, example).items():
        values = given if isinstance(given, list | tuple) else [given]
        for value in values:
            check_params(method, {name: value})
        grid[name] = list(dict.fromkeys(values))
    if not grid or not all(grid.values()):
        raise DistsemError(
            f"The grid has a setting without values, or none. Write it like {example}."
        )
    return grid


def _chosen_corpus(corpus: CorpusSource) -> CorpusSource:
    """The corpus itself, or the one that a saved characterisation chose."""
    only = corpus[0] if isinstance(corpus, list | tuple) and len(corpus) == 1 else corpus
    if not isinstance(only, str | Path) or Path(only).suffix != ".json" or not Path(only).is_file():
        return corpus
    path = load_record(only).figures.get("chosen_path")
    if not path or not Path(path).exists():
        raise DistsemError(
            f"{only} names no corpus that can be found from here ({path}). Run `tune` in the "
            "folder where `characterize` ran, or give the corpus itself."
        )
    return Path(path)


def _content(run: Trials) -> list[object]:
    """What the scores depend on, besides the settings."""
    contexts = run.corpus.contexts
    parts: list[object] = [contexts.words.tolist(), contexts.distances.tobytes()]
    if run.background is not None:
        parts += [run.background.mean_word.tobytes(), run.background.shares.tobytes()]
    return parts


def _samples(pseudo: PseudoCorpus) -> pd.DataFrame:
    rows = [
        (unit.key, " ".join(pseudo.contexts.spell(number * pseudo.size + place, unit.key)))
        for number, unit in enumerate(pseudo.units)
        if number >= len(pseudo.terms)
        for place in range(_SAMPLES)
    ]
    return pd.DataFrame(rows, columns=["pseudo_term", "context"])


def _summary(
    table: pd.DataFrame,
    effects: pd.DataFrame,
    best: dict[str, Any],
    objective: str,
    pseudo: PseudoCorpus,
    reused: int,
) -> list[str]:
    chosen = ", ".join(f"{name} {value}" for name, value in best.items() if name != "method")
    first = table[objective][table["trial"] == 1].iloc[0]
    summary = [
        f"Tried {counted(len(table), 'setting')} of {best['method']} on "
        f"{counted(len(pseudo.pairs), 'pseudo-term')} of {pseudo.size} contexts each.",
        f"The best is {chosen}. Its {objective} score is {table[objective][0]:.3f}, against "
        f"{first:.3f} for the grid's first setting.",
        f"Its pseudo-terms have a cosine of {table['paper'][0]:.3f} with their terms' midpoint "
        f"(the paper's objective), and of {table['wrong_pair'][0]:.3f} with wrong pairs'.",
    ]
    if len(effects):
        summary.append(
            f"{effects['parameter'][0]} matters most: it explains {effects['influence'][0]:.0%} "
            "of the variance in the scores."
        )
    if reused:
        summary.append(f"Took over {counted(reused, 'trial')} from an interrupted run.")
    return summary
