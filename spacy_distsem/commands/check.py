"""Report on a space's health, and on how well it covers the user's data."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from spacy_distsem.commands.datasets import Dataset, DataSource, open_data
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import learned_notes, space_paths
from spacy_distsem.core.defaults import LANG, PRESET
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.vectors import health
from spacy_distsem.vectors.conversion import BORROWERS
from spacy_distsem.vectors.loading import SpaceSource, load_space, read_space
from spacy_distsem.vectors.space import Space

_MOST_UNKNOWN = 1_000
_CONTEXT_SAMPLE = 5_000


def check(
    space: SpaceSource,
    data: DataSource | None = None,
    *,
    output: str | Path | None = None,
    lang: str = LANG,
    encoding: str | None = None,
    sheet: str | None = None,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
) -> Result[bool]:
    """Look for shared, zero and non-finite vectors, and measure coverage of a table or corpus.

    Returns:
        In `value` and the figure `usable`: False if other commands would refuse the space, for
        the reasons in `refusals`. The tables are `faults` (fault, words, examples) and, with
        `data`, `unknown_words` (word, count), the commonest thousand.
    """
    opened = None
    if data is not None:
        opened = open_data(
            data,
            lang=lang,
            encoding=encoding,
            sheet=sheet,
            word_column=word_column,
            left_column=left_column,
            right_column=right_column,
        )
    inputs = [space_paths(space), [] if opened is None else opened.paths]
    check_output(output, *inputs)
    raw = read_space(space)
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
        usable = partial(health.require_usable, loaded, counts, context=context, lang=lang)
        refusals = refusals or _refusal(usable)

    if faults.empty:
        summary.append("No vector is shared, zero or non-finite.")
    elif figures["zero_rows"]:
        summary.append("Words with zero vectors are treated as unknown.")
    summary += [f"Not usable: {reason}" for reason in refusals] or ["The space is usable."]
    return Result(
        command="check",
        value=not refusals,
        summary=summary,
        doubts=opened.doubts if isinstance(opened, CorpusReader) else [],
        figures={"usable": not refusals, "refusals": refusals, **figures},
        tables=tables,
        shown=list(tables),
        settings={"space": name_of(space), "lang": lang},
        inputs=input_hashes(*inputs),
    ).keep_as(output)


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
    counts = Counter(dict(zip(keys.values, keys.counts().tolist(), strict=True)))
    return +counts, keys.take(slice(None, None, len(keys) // _CONTEXT_SAMPLE + 1)).tolist()
