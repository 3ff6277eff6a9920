"""Choose a method's settings on pseudo-terms, without looking at the terms under study."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.backgrounds import open_background
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import applying, learning_method
from spacy_distsem.commands.run import TEXT, Run, described
from spacy_distsem.core import defaults
from spacy_distsem.core.defaults import PRESET, SEED, SPACE, Objective, TunedMethod
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.outputs import atomic_file
from spacy_distsem.core.parallel import checkpoints, map_shards
from spacy_distsem.core.progress import track
from spacy_distsem.core.results import Record, load_record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.sources import CorpusSource
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.reporting import term_figures
from spacy_distsem.reporting.methods import learner_settings
from spacy_distsem.terms.blend import general_usage
from spacy_distsem.terms.contexts import collect_contexts
from spacy_distsem.terms.lists import TermsSource
from spacy_distsem.terms.parameters import ParamsSource, check_params, read_object
from spacy_distsem.terms.pseudo import FEWEST_CONTEXTS, PseudoCorpus, pseudo_corpus
from spacy_distsem.terms.tuning import GRIDS, SCORES, Trials, influence, settings_to_try
from spacy_distsem.vectors.health import require_usable

_SAMPLES = 3
_SECONDS_A_CONTEXT = {"nonce2vec": 1.2e-5, "word2vec": 2e-4}
_TELLING_GAP = 0.1
# Over the root of the number of terms, this is more than `recovery` reaches on scrambled text.
_CHANCE_RECOVERY = 0.12


def _methods(record: Record) -> str:
    settings, best = record.settings, record.figures["best"]
    trials, objective = record.tables["trials"], settings["objective"]
    how = "by each pseudo-term's cosine with the midpoint of its two terms"
    if objective != "paper":
        how = (
            "by how well the learned vectors recover the hidden background vectors' similarities "
            "to landmark words, in place of that paper's objective"
        )
    return (
        f"Settings were tuned on {counted(settings['pairs'], 'pseudo-term')}, each of which merges "
        f"{settings['contexts']} contexts of two real terms (Meyer et al. 2019), and scored {how}. "
        f"The best of {counted(settings['trials'], 'setting')} of {learning_method(record)} scored "
        f"{trials[objective].max():.3f}, against a median of {trials[objective].median():.3f}. "
        f"{learner_settings(best, best)}"
    )


def _spelt(best: dict[str, Any]) -> str:
    return ", ".join(f"{k.replace('_', ' ')} {value}" for k, value in best.items() if k != "method")


@Command(
    title="Tuning",
    methods=_methods,
    charts=term_figures.trials,
    notes={"samples": "Contexts of two real terms, merged under one name."},
    reads=TEXT,
)
def tune(
    run: Run,
    corpus: options.Corpus,
    *,
    terms: Annotated[TermsSource, Option("Tuning terms: not the terms that you study.")],
    output: Annotated[
        options.Place, options.output("The JSON file for the best settings.", "file")
    ] = None,
    method: Annotated[TunedMethod, Option("What to tune.")] = defaults.TUNED_METHOD,
    objective: Annotated[
        Objective,
        Option("`recovery` of the terms' known meanings, or the `paper`'s midpoint cosine."),
    ] = defaults.OBJECTIVE,
    space: options.Space = SPACE,
    grid: Annotated[
        ParamsSource | None, Option("JSON with a list of values for each setting.")
    ] = None,
    trials: Annotated[
        int | None,
        Option(
            "Try a random sample of so many settings.",
            shown=", ".join(f"{n} for {name}" for name, n in defaults.TRIALS.items()),
            least=1,
            most=defaults.MOST_TRIALS,
        ),
    ] = None,
    contexts: Annotated[
        int, Option("Contexts for each pseudo-term.", least=FEWEST_CONTEXTS)
    ] = defaults.TUNING_CONTEXTS,
    pairs: Annotated[int, Option("The number of pseudo-terms.", least=2)] = defaults.TUNING_PAIRS,
    preset: options.OwnPreset = None,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = SEED,
) -> Result[dict[str, Any]]:
    """Choose settings for Nonce2Vec or Word2Vec on pseudo-terms, for `learn --params`.

    CORPUS may also be the JSON that `characterize` saved, to tune on the corpus that it chose.
    An interrupted search resumes when you run it again.

    Example: `distsem tune wikipedia/ --terms legal_terms.txt --method nonce2vec -o params.json`

    Returns:
        In `value`: the best settings. The tables are `trials` (trial, each setting, recovery,
        paper, wrong_pair), best first, of which `best_trials` is the head; `influence`
        (parameter, value, trials, mean_score, influence); and `samples` (pseudo_term, context).
    """
    values = _read_grid(method, grid)
    most = trials or defaults.TRIALS[method]
    settings = settings_to_try(
        values, most if trials or grid is None else defaults.MOST_TRIALS, seed
    )
    background = open_background(run, space, method)
    preset = preset or background.space.preset or PRESET
    is_alone = method == "word2vec" and objective == "paper"
    source = _chosen_corpus(corpus)
    reader = run.corpus(source, against=None if is_alone else background.space)
    run.reads(grid, aid=True)
    matcher = TermMatcher(run.terms(terms), run.lang)
    found = collect_contexts(
        reader, matcher, most=contexts, preset=preset, processes=processes, seed=seed
    ).contexts
    try:
        require_usable(background.space, [], context=found.words.tolist(), lang=run.lang)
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
    trial = Trials(method, pseudo, background if has_background else None, seed)

    with ExitStack() as stack:
        saved = None
        if output is not None:
            key = [method, settings, seed, pseudo.units, *_content(trial)]
            saved = stack.enter_context(
                checkpoints(output, key, encode=lambda s: json.dumps(s).encode(), decode=json.loads)
            )
        seconds = _SECONDS_A_CONTEXT[method] * len(pseudo.contexts) * len(settings)
        scores = map_shards(
            trial,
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
    summary = _summary(table, effects, best, objective, pseudo)
    reused = saved.reused if saved else 0
    return Result(
        question=f"Which settings of {method} do best on made-up terms from "
        f"{described(source, reader)}?",
        value=best,
        answers=summary[1:2],
        details=summary[:1] + summary[2:],
        advice=applying({f"Took over {counted(reused, 'trial')} from an interrupted run.": reused}),
        doubts=applying(doubts),
        figures={"best": best, "score": table[objective][0]}
        | {name: table[name][0] for name in SCORES},
        tables={
            "best_trials": table.head(5),
            "influence": effects,
            "trials": table,
            "samples": _samples(pseudo),
        },
        shown=["best_trials", "influence"],
        settings={"grid": values, "trials": len(settings), "contexts": pseudo.size}
        | {"pairs": len(pseudo.pairs), "preset": preset},
    )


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
) -> list[str]:
    first = table[objective][table["trial"] == 1].iloc[0]
    summary = [
        f"Tried {counted(len(table), 'setting')} of {best['method']} on "
        f"{counted(len(pseudo.pairs), 'pseudo-term')} of {pseudo.size} contexts each.",
        f"The best is {_spelt(best)}. Its {objective} score is {table[objective][0]:.3f}, against "
        f"{first:.3f} for the grid's first setting.",
        f"Its pseudo-terms have a cosine of {table['paper'][0]:.3f} with their terms' midpoint "
        f"(the paper's objective), and of {table['wrong_pair'][0]:.3f} with wrong pairs'.",
    ]
    if len(effects):
        summary.append(
            f"{effects['parameter'][0]} matters most: it explains {effects['influence'][0]:.0%} "
            "of the variance in the scores."
        )
    return summary
