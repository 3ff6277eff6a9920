"""The corpus half of `annotate`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
import srsly

from spacy_distsem.classes.base import Classes
from spacy_distsem.classes.corpus_tagging import ShardTagger
from spacy_distsem.commands.result import Result
from spacy_distsem.core.parallel import checkpoints
from spacy_distsem.core.storage import Bundle, atomic_folder
from spacy_distsem.core.wording import counted
from spacy_distsem.corpus.formats.writing import CorpusWriter, Rendered
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.expressions.finder import ExpressionFinder
from spacy_distsem.vectors.health import require_language

_SAMPLE_CHARACTERS = 50_000


def check_corpus_output(output: str | Path | None, reader: CorpusReader) -> None:
    """Refuse an output that is in no format for corpora."""
    if output is not None:
        CorpusWriter.plan(Path(output), reader.items, reader.encoding)


def annotate_corpus(
    reader: CorpusReader,
    classes: Classes,
    output: str | Path | None,
    *,
    min_confidence: float = 0.0,
    phrases: ExpressionFinder | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
) -> Result[pd.DataFrame]:
    """Tag every word, in shards. A run that was interrupted goes on where it stopped.

    Args:
        phrases: Finds the expressions that are tagged as units, and named on their words.

    Returns:
        The table `classes` (class, uses), which is also the `value`.
    """
    if (known := classes.known_words) is not None:
        require_language(known, [], _sample(reader), None)
    totals = _Totals(reader)
    resumed = 0
    if output is None:
        work = ShardTagger(classes, reader.lang, min_confidence, phrases, None)
        list(totals.count(reader.map_parts(work, processes=processes, scheduler=scheduler)))
    else:
        writer = CorpusWriter.plan(Path(output), reader.items, reader.encoding)
        work = ShardTagger(classes, reader.lang, min_confidence, phrases, writer)
        resumed = _write(reader, work, writer, totals, Path(output), processes, scheduler)

    tagged = totals.uses.total()
    summary = [
        f"Tagged {tagged:,} of {counted(totals.words, 'word')} in "
        f"{counted(len(reader.items), 'file' if reader.paths else 'text')}."
    ]
    if resumed:
        summary.append(f"Took over {counted(resumed, 'finished shard')} from an interrupted run.")
    doubts = list(reader.doubts)
    if not tagged:
        doubts.append("No word got a class. Check that the classes suit this corpus.")
    ranked = sorted(totals.uses.items(), key=lambda pair: (-pair[1], pair[0]))
    table = pd.DataFrame(ranked, columns=["class", "uses"])
    return Result(
        command="annotate",
        value=table,
        summary=summary,
        doubts=doubts,
        figures={
            "words": totals.words,
            "tagged": tagged,
            "untagged": totals.words - tagged,
            "resumed_shards": resumed,
        },
        tables={"classes": table},
        shown=["classes"],
    )


def _sample(reader: CorpusReader) -> Iterator[str]:
    wanted = _SAMPLE_CHARACTERS
    for document in reader.documents():
        yield document.text[:wanted]
        if (wanted := wanted - len(document.text)) <= 0:
            return


class _Totals:
    """Counts the words and classes of the shards that pass through it."""

    def __init__(self, reader: CorpusReader) -> None:
        self._reader = reader
        self.words = 0
        self.uses: Counter[str] = Counter()

    def count(self, shards: Iterable[dict[str, Any]]) -> Iterator[Rendered]:
        for shard in shards:
            self.words += shard["words"]
            self.uses.update(shard["uses"])
            yield shard["output"]
        if not self.words:
            raise self._reader.empty_error()


def _write(
    reader: CorpusReader,
    work: ShardTagger,
    writer: CorpusWriter,
    totals: _Totals,
    output: Path,
    processes: int | None,
    scheduler: str | None,
) -> int:
    """Write the output, and give the number of shards that an earlier run had finished."""
    key = [reader.fingerprint(), writer, work.min_confidence, *_contents(work.classes.to_bundle())]
    key += _contents(work.phrases.to_bundle()) if work.phrases else []
    with (
        checkpoints(output, key, encode=srsly.msgpack_dumps, decode=srsly.msgpack_loads) as saved,
        closing(
            reader.map_parts(work, processes=processes, scheduler=scheduler, saved=saved)
        ) as shards,
        (atomic_folder if writer.is_folder else saved.draft_of)(output) as draft,
    ):
        writer.write(totals.count(shards), draft)
    return saved.reused


def _contents(bundle: Bundle) -> Iterator[object]:
    yield json.dumps(bundle.meta, sort_keys=True)
    for name, array in bundle.arrays.items():
        yield from ((name, array.shape, array.dtype.str), array.tobytes())
    for name, part in bundle.parts.items():
        yield from (name, *_contents(part))
