"""Report on a space's health, and on how well it covers the user's data."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import learned_notes, vectors_named
from spacy_distsem.commands.run import TABLE, Dataset, DataSource, Run, name_of
from spacy_distsem.core.defaults import PRESET
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.vectors import health
from spacy_distsem.vectors.conversion import BORROWERS
from spacy_distsem.vectors.loading import is_built_in, load_space, read_space
from spacy_distsem.vectors.space import Space

_MOST_UNKNOWN = 1_000
_CONTEXT_SAMPLE = 5_000


def _methods(record: Record) -> str:
    text = f"We checked {vectors_named(record.settings['space'])} for shared and faulty vectors."
    if (coverage := record.figures.get("token_coverage")) is not None:
        text += f" They cover {coverage:.1%} of the words in our data."
    return text


@Command(title="Check of the vectors", methods=_methods, reads=TABLE)
def check(
    run: Run,
    space: options.Space,
    data: Annotated[
        DataSource | None,
        Option("Data whose words the space should know.", "[TABLE|CORPUS...]", typed=list[Path]),
    ] = None,
    *,
    output: options.RecordOutput = None,
) -> Result[bool]:
    """Look for shared, zero and non-finite vectors, and measure coverage of your data.

    The exit status is 1 if other commands would refuse the space.

    Example: `distsem check glove.6B.300d.txt hits.xlsx`

    Returns:
        In `value` and the figure `usable`: False if other commands would refuse the space, for
        the reasons in `refusals`. The tables are `faults` (fault, words, examples) and, with
        `data`, `unknown_words` (word, count), the commonest thousand.
    """
    run.reads(None if is_built_in(space) else space)
    raw = read_space(space)
    run.own_lang = raw.lang
    opened = None if data is None else run.data(data)
    figures, faults = _faults(raw)
    tables = {"faults": faults}
    summary = _describe(raw)
    refusals = _refusal(partial(health.require_sound, raw))
    loaded = raw if refusals else load_space(raw)

    if opened is None:
        refusals = refusals or _refusal(
            partial(health.require_distinct, loaded, range(len(loaded)))
        )
    else:
        counts, context = _words(opened, loaded)
        rows = loaded.rows(counts).tolist()
        unknown = Counter({w: n for (w, n), r in zip(counts.items(), rows, strict=True) if r < 0})
        figures["token_coverage"] = 1 - unknown.total() / max(counts.total(), 1)
        figures["type_coverage"] = 1 - len(unknown) / max(len(counts), 1)
        commonest = sorted(unknown.items(), key=lambda item: (-item[1], item[0]))[:_MOST_UNKNOWN]
        tables["unknown_words"] = pd.DataFrame(commonest, columns=["word", "count"])
        unit = "row" if isinstance(opened, Dataset) else "running word"
        summary.append(
            f"It knows {figures['token_coverage']:.1%} of the {counted(counts.total(), unit)}, and "
            f"{figures['type_coverage']:.1%} of the {counted(len(counts), 'different word')}."
        )
        usable = partial(health.require_usable, loaded, counts, context=context, lang=run.lang)
        refusals = refusals or _refusal(usable)

    if faults.empty:
        summary.append("No vector is shared, zero or non-finite.")
    elif figures["zero_rows"]:
        summary.append("Words with zero vectors are treated as unknown.")
    return Result(
        question=f"Is the space {name_of(space)} fit for use?",
        value=not refusals,
        answers=[f"Not usable: {reason}" for reason in refusals] or ["The space is usable."],
        details=summary,
        doubts=raw.meta.get("skipped", []),
        figures={"usable": not refusals, "refusals": refusals, **figures},
        tables=tables,
        shown=list(tables),
        failed=bool(refusals),
    )


def _refusal(requirement: Callable[[], None]) -> list[str]:
    try:
        requirement()
    except DistsemError as error:
        return [str(error)]
    return []


def _faults(space: Space) -> tuple[dict[str, Any], pd.DataFrame]:
    rows = {
        "shared": [row for group in health.shared_rows(space) for row in group],
        "zero": health.zero_rows(space).tolist(),
        "nonfinite": health.nonfinite_rows(space).tolist(),
    }
    counts = {fault: len(found) for fault, found in rows.items()}
    counts["shared"] += space.meta.get(BORROWERS, 0)
    table = [
        (f"{fault} vectors", counts[fault], listed(space.words[row] for row in found))
        for fault, found in rows.items()
        if counts[fault]
    ]
    figures = {"vocabulary": len(space), "dim": space.dim}
    figures |= {f"{fault}_rows": count for fault, count in counts.items()}
    return figures, pd.DataFrame(table, columns=["fault", "words", "examples"])


def _describe(space: Space) -> list[str]:
    parts = {
        "counts": space.counts,
        "output weights (for Nonce2Vec)": space.output_weights,
        "an à la carte map": space.alacarte,
    }
    held = [name for name, array in parts.items() if array is not None]
    extras = f", with {listed(held)}" if held else ""
    lines = [f"The space has {counted(len(space), 'word')} in {space.dim} dimensions{extras}."]
    if recipe := space.meta.get("training"):
        lines.append(
            f"It was trained by {recipe['method']} on {space.meta['corpus_words']:,} words."
        )
    return lines + learned_notes(space)


def _words(data: Dataset | CorpusReader, space: Space) -> tuple[Counter[str], list[str]]:
    """How often each word would be looked up, and some running text."""
    if isinstance(data, Dataset):
        return Counter(filter(None, data.rows.node)), data.rows.left + data.rows.right
    keys = data.read_keyed(preset=space.preset or PRESET).keys
    counts = Counter(keys.tally())
    return +counts, keys.take(slice(None, None, len(keys) // _CONTEXT_SAMPLE + 1)).tolist()
