"""Search a corpus with CQL queries."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd

from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.core.defaults import CONTEXT, LANG
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.parallel import checkpoints
from spacy_distsem.core.wording import counted
from spacy_distsem.corpus.layers import WORDNET
from spacy_distsem.corpus.sources import CorpusSource, open_corpus
from spacy_distsem.query.borders import across_borders
from spacy_distsem.query.collection import HitCollection
from spacy_distsem.query.hits import Hits, find_hits
from spacy_distsem.query.sources import read_queries, typed_queries
from spacy_distsem.query.syntax import Query, tests_in
from spacy_distsem.tables import writing
from spacy_distsem.tables.reading import TableSource

_EXAMPLES = 5
_EXAMPLE_WORDS = 7
_COMMONEST = 20
_LAYER_NAMES = {"pos": "Parts of speech", "lemma": "Lemmas"}


def extract(
    corpus: CorpusSource,
    *,
    query: str | Sequence[str] | Mapping[str, str] | None = None,
    queries: TableSource | Mapping[str, str] | None = None,
    output: str | Path | None = None,
    metadata: TableSource | None = None,
    model: str | Path | None = None,
    context: int = CONTEXT,
    lang: str = LANG,
    encoding: str | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    keep_rows: bool = True,
) -> Result[pd.DataFrame]:
    """Make a concordance, one row per hit, in the order of the corpus.

    Args:
        corpus: Files, folders or `Document`s.
        query: One CQL query or several, each perhaps led by `name:`.
        queries: In place of `query`: a file of named queries, or a mapping from name to query.
        output: A .csv, .tsv or .xlsx file to write.
        metadata: A table with a `file` column, whose other columns are copied to each hit.
        model: A spaCy pipeline for lemmas and parts of speech. Without it they come from the
            corpus's own annotation, or for plain English from WordNet.
        context: Tokens on each side of the node.
        processes: Cores to use; by default all, if the job is long.
        scheduler: The address of a Dask cluster to run on.
        keep_rows: False leaves `value` without rows, so that memory stays flat on any corpus.

    Returns:
        In `value`: `file`, the metadata, `construction` (for named queries), `start` and `end`
        (the match's character offsets), `match`, `left`, `node`, `right`, and where known the
        node's `lemma` and `pos`. The tables are `hits` (construction, hits, per_million_words),
        `commonest_nodes` (node, hits) and `first_hits` (left, node, right).
    """
    require_at_least(0, context=context)
    parsed = _queries(query, queries, encoding)
    reader = open_corpus(corpus, metadata=metadata, lang=lang, encoding=encoding)
    check_output(output, reader.paths, metadata, queries)
    if output is not None:
        writing.check_output(output)
    model = None if model is None else str(model)
    search = partial(find_hits, queries=parsed, lang=reader.lang, model=model, context=context)

    with ExitStack() as stack:
        spool = stack.enter_context(tempfile.TemporaryFile("w+", encoding="ascii"))
        hits = HitCollection(spool, reader.lang)
        saved = None
        if output is not None:
            key = (reader.fingerprint(), parsed, model, input_hashes(model), context)
            saved = stack.enter_context(
                checkpoints(output, key, encode=Hits.to_bytes, decode=Hits.from_bytes)
            )
        found = reader.map_documents(search, processes=processes, scheduler=scheduler, saved=saved)
        for batch in across_borders(found, search):
            hits.add(batch)
        if not hits.words:
            raise reader.empty_error()
        if output is not None:
            writing.write_rows(hits.columns, hits.rows(), output)
        frame = pd.DataFrame(list(hits.rows()) if keep_rows else [], columns=hits.columns)
        tables = _tables(parsed, hits)

    sources = {layer: " and ".join(sorted(hits.sources[layer])) for layer in _LAYER_NAMES}
    return Result(
        command="extract",
        value=frame,
        summary=_summary(hits, len(reader.items), sources),
        doubts=[*reader.doubts, *_doubts(parsed, hits)],
        figures={
            "hits": hits.counts.total(),
            "words": hits.words,
            **{f"{layer}_source": source or None for layer, source in sources.items()},
        },
        tables=tables,
        shown=["first_hits", "hits"],
        settings={
            "queries": {each.name or "query": each.text for each in parsed},
            "model": name_of(model),
            "context": context,
            "lang": lang,
        },
        inputs=input_hashes(reader.paths, metadata, queries),
    ).keep_with(output)


def _queries(
    query: str | Sequence[str] | Mapping[str, str] | None,
    queries: TableSource | Mapping[str, str] | None,
    encoding: str | None,
) -> list[Query]:
    if query and queries is None:
        return typed_queries(query)
    if query or queries is None:
        raise DistsemError(
            "Give either --query or --queries FILE. For example: "
            """--query '"quite|rather" "an?" @[pos="ADJ"]'"""
        )
    if isinstance(queries, Mapping):
        return typed_queries(queries)
    return read_queries(queries, encoding=encoding)


def _tables(queries: list[Query], hits: HitCollection) -> dict[str, pd.DataFrame]:
    counts = [hits.counts[number] for number in range(len(queries))]
    first = pd.DataFrame(list(islice(hits.rows(), _EXAMPLES)), columns=hits.columns)
    return {
        "hits": pd.DataFrame(
            {
                "construction": [query.name or query.text for query in queries],
                "hits": counts,
                "per_million_words": [round(1e6 * count / hits.words, 2) for count in counts],
            }
        ),
        "commonest_nodes": pd.DataFrame(
            hits.nodes.most_common(_COMMONEST), columns=["node", "hits"]
        ),
        "first_hits": pd.DataFrame(
            {
                "left": [" ".join(text.split()[-_EXAMPLE_WORDS:]) for text in first["left"]],
                "node": first["node"],
                "right": [" ".join(text.split()[:_EXAMPLE_WORDS]) for text in first["right"]],
            }
        ),
    }


def _summary(hits: HitCollection, files: int, sources: dict[str, str]) -> list[str]:
    lines = [
        f"Found {counted(hits.counts.total(), 'hit')} in {counted(hits.words, 'word')} "
        f"({counted(files, 'file')})."
    ]
    if sources["pos"] and sources["pos"] == sources["lemma"]:
        return [*lines, f"Parts of speech and lemmas come from {sources['pos']}."]
    return lines + [
        f"{_LAYER_NAMES[k]} come from {source}." for k, source in sources.items() if source
    ]


def _doubts(queries: list[Query], hits: HitCollection) -> list[str]:
    doubts = [
        f"The query {query.name or query.text} found nothing. Check its spelling and capitals, and "
        "that each word or punctuation mark is a token of its own."
        for number, query in enumerate(queries)
        if not hits.counts[number]
    ]
    tested = {test.attribute for query in queries for test in tests_in(query.pattern)}
    if any(WORDNET in hits.sources[layer] for layer in tested):
        doubts.append(
            "The tags were guessed from WordNet and the neighbouring words, so some hits are wrong "
            "and some are missed. Read the hits, or compare with --model en_core_web_sm."
        )
    return doubts
