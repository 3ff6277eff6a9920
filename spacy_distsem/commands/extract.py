"""Search a corpus with CQL queries."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.run import TEXT, Run, described
from spacy_distsem.core.defaults import CONTEXT
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.outputs import content_hash
from spacy_distsem.core.parallel import checkpoints
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.layers import WORDNET
from spacy_distsem.query.borders import across_borders
from spacy_distsem.query.collection import HitCollection
from spacy_distsem.query.hits import Hits, find_hits
from spacy_distsem.query.sources import read_queries, typed_queries
from spacy_distsem.query.syntax import Query, tests_in
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure, table_of
from spacy_distsem.reporting.methods import joined
from spacy_distsem.tables import writing
from spacy_distsem.tables.reading import TableSource

_EXAMPLES = 5
_EXAMPLE_WORDS = 7
_COMMONEST = 20
_LAYER_NAMES = {"pos": "Parts of speech", "lemma": "Lemmas"}


def _methods(record: Record) -> str:
    figures, queries = record.figures, record.settings["queries"]
    layers = {"pos_source": "parts of speech", "lemma_source": "lemmas"}
    guessed = " and ".join(name for key, name in layers.items() if figures.get(key) == WORDNET)
    named = (text if name == "query" else f"{name} ({text})" for name, text in queries.items())
    return (
        f"A corpus of {counted(figures['words'], 'word')} was searched with CQL for "
        f"{joined(named)}, which gave {counted(figures['hits'], 'hit')}."
    ) + bool(guessed) * f" Its {guessed} were estimated from WordNet (Miller 1995) and the context."


def _charts(record: Record) -> Iterator[Figure]:
    if len(hits := table_of(record, "hits")) > 1:
        spec = charts.bars(pick(hits, name="construction", value="hits"), "Hits")
        yield Figure("hits", "Hits by construction", "", spec)


@Command(
    title="Hits",
    methods=_methods,
    charts=_charts,
    reads=(*TEXT, "metadata"),
    on_command_line={"keep_rows": False},
)
def extract(
    run: Run,
    corpus: options.Corpus,
    *,
    query: Annotated[
        str | Sequence[str] | Mapping[str, str] | None,
        Option(
            "A query, perhaps led by `name:`. May be repeated.",
            "CQL",
            typed=list[str],
            setting=False,
        ),
    ] = None,
    queries: Annotated[
        TableSource | Mapping[str, str] | None,
        Option("A file with `name: query` on each line, or a table with these two columns."),
    ] = None,
    output: options.TableOutput = None,
    model: Annotated[
        str | Path | None,
        Option(
            "A spaCy pipeline for lemmas and parts of speech.", shown="the corpus's own, or WordNet"
        ),
    ] = None,
    context: Annotated[int, Option("Tokens on each side of the node.", least=0)] = CONTEXT,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
    keep_rows: bool = True,
) -> Result[pd.DataFrame]:
    """Search a corpus with CQL and write a concordance, one row per hit.

    A token is a word in quotation marks, or tests of word, lemma, pos or tag in square brackets.
    Values are regular expressions. `?`, `*`, `+` and `{m,n}` repeat a token; `@` marks the node.

    Example: `distsem extract texts --query '"quite|rather" "an?" @[pos="ADJ"] [pos="NOUN"]' -o
    hits.xlsx`

    Returns:
        In `value`: `file`, the metadata, `construction` (for named queries), `start` and `end`
        (the match's character offsets), `match`, `left`, `node`, `right`, and where known the
        node's `lemma` and `pos`. The tables are `hits` (construction, hits, per_million_words),
        `commonest_nodes` (node, hits) and `first_hits` (left, node, right). With
        `keep_rows=False`, `value` has no rows, so that memory stays flat on any corpus.
    """
    parsed = _queries(query, queries, run.reading.encoding)
    reader = run.corpus(corpus)
    run.reads(queries, model, aid=True)
    if output is not None:
        writing.check_output(output)
    model = None if model is None else str(model)
    search = partial(find_hits, queries=parsed, lang=reader.lang, model=model, context=context)

    with ExitStack() as stack:
        spool = stack.enter_context(tempfile.TemporaryFile("w+", encoding="ascii"))
        hits = HitCollection(spool, reader.lang)
        saved = None
        if output is not None:
            key = (
                reader.fingerprint(),
                parsed,
                model,
                content_hash(Path(model)) if model else "",
                context,
            )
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
        question=f"How many hits does {described(corpus, reader)} have for "
        f"{listed((each.name or each.text for each in parsed), 6)}?",
        value=frame,
        answers=[
            f"Found {counted(hits.counts.total(), 'hit')} in {counted(hits.words, 'word')} "
            f"({counted(len(reader.items), 'file' if reader.paths else 'text')})."
        ],
        details=_details(sources),
        doubts=_doubts(parsed, hits),
        figures={
            "hits": hits.counts.total(),
            "words": hits.words,
            **{f"{layer}_source": source or None for layer, source in sources.items()},
        },
        tables=tables,
        shown=["first_hits", "hits"],
        settings={"queries": {each.name or "query": each.text for each in parsed}},
    )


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


def _details(sources: dict[str, str]) -> list[str]:
    if sources["pos"] and sources["pos"] == sources["lemma"]:
        return [f"Parts of speech and lemmas come from {sources['pos']}."]
    return [f"{_LAYER_NAMES[k]} come from {source}." for k, source in sources.items() if source]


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
