"""Compare the meanings of terms between authors, periods or any other groups."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import applying, vectors_named
from spacy_distsem.commands.run import TABLE_OR_CORPUS, Dataset, Run, described
from spacy_distsem.commands.senses import words_of_rows
from spacy_distsem.comparison.change import FEWEST_UNITS
from spacy_distsem.comparison.samples import (
    Sample,
    resampling_units,
    sample_corpus,
    sample_table,
    whole_texts,
)
from spacy_distsem.comparison.terms import Comparison, compare_terms
from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import (
    COMPARED_WORDS,
    MAX_USES,
    SEED,
    SIGNIFICANT,
    SPACE,
    UNIT,
    Unit,
)
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.corpus import Corpus, encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.corpus.uses import context_sample
from spacy_distsem.language.language import language_for
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure, file_stem, first_rows
from spacy_distsem.stats.significance import smallest_p
from spacy_distsem.tables import writing
from spacy_distsem.tables.texts import NO_TEXTS, read_texts
from spacy_distsem.terms.lists import TermsSource
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.word_senses.text import content_words

_MOST_SPLIT_TERMS = 6
_LONG_BLOCK_WORDS = 1000
_MOST_GROUPS = 200


def _methods(record: Record) -> str:
    settings, figures = record.settings, record.figures
    reader = vectors_named(settings["space"])
    reader += f" and the encoder {settings['encoder']}" * bool(settings["encoder"])
    return (
        f"Each term's uses, up to {settings['max_uses']:,} in a group, were read in context with "
        f"{reader}, and compared by {settings['by']} with a permutation test over "
        f"{' and '.join(figures['resampled_by'])}. Intervals are from a jackknife, and p-values "
        "were corrected for the false discovery rate (Benjamini and Hochberg 1995). "
        f"{record.answers[0]}"
    )


def _charts(record: Record) -> Iterator[Figure]:
    changes, by = record.tables["changes"].dropna(subset="p_value"), record.settings["by"]
    if changes.empty:
        return
    changes, note = first_rows(changes.sort_values("change", ascending=False), "largest")
    dots = pick(changes, name="term", value="change", low="low", high="high")
    dots["group"] = np.where(changes["p_value"] < SIGNIFICANT, "differs", "not shown to differ")
    note = f"With 95% intervals. A term differs if its corrected p is under {SIGNIFICANT}. {note}"
    spec = charts.intervals(dots, "Change", reference=0)
    yield Figure("changes", f"Difference in use by {by}", note, spec)
    shares = record.tables["sense_shares"]
    senses = shares.groupby("term")["sense"].nunique()
    for term in [term for term in changes["term"] if senses.get(term, 0) > 1][:_MOST_SPLIT_TERMS]:
        own = pick(shares[shares["term"] == term], name="group", value="share", group="sense")
        spec = charts.bars(own, "Share of uses")
        yield Figure(file_stem("senses", term), f"Senses of “{term}” by {by}", "", spec)


@Command(title="Comparison of groups", methods=_methods, charts=_charts, reads=TABLE_OR_CORPUS)
def compare(
    run: Run,
    data: options.Data,
    *,
    by: Annotated[
        str, Option("The column of the table or metadata to compare by; or `file` or `folder`.")
    ],
    output: options.TableOutput = None,
    terms: Annotated[
        TermsSource | None,
        Option(
            "A file of terms.", shown=f"a table's words, or a corpus's {COMPARED_WORDS} commonest"
        ),
    ] = None,
    group_column: options.GroupColumn = None,
    document_column: options.DocumentColumn = None,
    unit: Annotated[
        Unit, Option("What to resample. `auto` takes documents, or blocks if each group is one.")
    ] = UNIT,
    max_uses: Annotated[
        int, Option("Sample so many uses of a term in a group.", least=10)
    ] = MAX_USES,
    keep_na: options.KeepNa = False,
    space: options.Space = SPACE,
    encoder: options.Encoder = None,
    seed: options.Seed = SEED,
    processes: options.Processes = None,
) -> Result[pd.DataFrame]:
    """Test whether terms mean something different across authors, periods or genres.

    Each group's neighbours, sense shares and typical lines are in `distsem report` and `--json`.

    Example: `distsem compare books/ --metadata books.csv --by author --terms terms.txt -o out.csv`

    Returns:
        In `value` and the table `changes`: the term, change, low, high, p_value (corrected),
        p_uncorrected, uses and groups. The other tables are `groups` (term, group, uses, units,
        from_others, neighbors, typical_words), `sense_shares` (term, group, sense, share,
        typical_words), `lines` (term, group, left, node, right) and `resampling` (group,
        documents, unit, units, block_words).
    """
    loaded = run.space(space)
    opened = run.data(data, against=loaded, expect=[by, group_column, document_column])
    lang = run.lang
    if output is not None:
        writing.check_output(output)
    given = None if terms is None else run.terms(terms)
    if isinstance(opened, Dataset):
        table = opened.table
        words = words_of_rows(run, table, opened.rows, group_column)
        words = words if given is None else _as_terms(words, given, lang)
        names = [word for word in words.values if word]
        texts = read_texts(table, document_column, taken=run.reading.columns)
        document_column, doubts = texts.column, texts.doubts if texts.column else [NO_TEXTS]
        if unit == "documents" and not document_column:
            raise DistsemError(
                f"{table.name} has no column of documents. Name it with --document-column."
            )
        unit = unit if document_column or unit == "blocks" else "rows"
        sample = sample_table(
            table, opened.rows, words, by, texts, most=max_uses, keep_na=keep_na, seed=seed
        )
        heading = table.find(group_column or "lemma") or run.reading.word_column or "term"
    else:
        if group_column or document_column:
            raise DistsemError(
                "--group-column and --document-column are for a table. For a corpus, give --terms."
            )
        matcher = TermMatcher(given or _commonest(opened, processes), lang)
        names, heading = [term.name for term in matcher.terms], "term"
        sample = sample_corpus(
            opened, matcher, by, most=max_uses, keep_na=keep_na, seed=seed, processes=processes
        )
        doubts = []
    _check_sample(sample, by, names)
    require_usable(loaded, [], context=context_sample(sample.rows), lang=lang)
    units, resampling = resampling_units(sample, unit)
    whole = whole_texts(sample, unit)
    found = compare_terms(
        sample, units, whole, names, loaded, encoder=encoder, lang=lang, seed=seed
    )

    _require_tested(found, resampling, by)
    result = _describe(found, resampling, by, by_text=whole is not None)
    if document_column:
        result.details.append(f"The column {document_column!r} says which text each row is from.")
    result.doubts += doubts + sample.notes
    if sample.ungrouped:
        what = counted(sample.ungrouped, "row" if isinstance(opened, Dataset) else "document")
        result.doubts.append(f"Left out for having no {by}: {what}.")
    result.value = result.value.rename(columns={"term": heading})
    if output is not None:
        writing.write_frame(result.value, output)
    result.question = (
        f"Does the use of {listed((f'“{name}”' for name in names), 4)} differ by {by} in "
        f"{described(data, opened)}?"
    )
    result.settings = {"unit": unit, "document_column": document_column}
    return result


def _as_terms(words: Coded, terms: list[Term], lang: str) -> Coded:
    """Each word's term, or "" if it is none of them."""
    matcher = TermMatcher(terms, lang)
    corpus = encode([Document("", word) for word in words.values], lang)
    matches = matcher.find(corpus)
    ids = np.full(len(words.values), len(matcher.terms), np.int32)
    for start, end, term in zip(matches.start, matches.end, matches.term, strict=True):
        word = corpus.document_of(start)
        if [start, end] == corpus.document_offsets[word : word + 2].tolist():
            ids[word] = term
    return Coded([*(term.name for term in matcher.terms), ""], ids[words.ids])


def _commonest(reader: CorpusReader, processes: int | None) -> list[Term]:
    counts: Counter[str] = Counter()
    for part in reader.map_batches(_count_words, processes=processes):
        counts.update(part)
    if not (words := content_words(counts, language_for(reader.lang), COMPARED_WORDS)):
        raise DistsemError("No word is frequent enough to compare. Give more text, or --terms.")
    return [Term(word, (word,)) for word in words]


def _count_words(batch: Corpus) -> dict[str, int]:
    return batch.tokens.map(batch.language.key).tally()


def _check_sample(sample: Sample, by: str, terms: list[str]) -> None:
    groups = sorted({group for group, _ in sample.lengths})
    if not 2 <= len(groups) <= _MOST_GROUPS:
        raise DistsemError(
            f"{by} has {counted(len(groups), 'value')} ({listed(groups, 3)}), and a comparison "
            f"needs 2 to {_MOST_GROUPS} groups. Choose another column for --by, or make one."
        )
    if sample.uses.empty:
        raise DistsemError(f"None of the terms occurs ({listed(terms)}). Check their spelling.")


def _require_tested(found: Comparison, resampling: pd.DataFrame, by: str) -> None:
    if found.changes["p_value"].notna().any():
        return
    small = resampling["group"][~(resampling["units"] >= FEWEST_UNITS)]
    raise DistsemError(
        f"No term could be tested. That takes two groups that each use it in {FEWEST_UNITS} or "
        f"more {' or '.join(resampling['unit'].unique())}. "
        + (
            f"These groups have fewer in all: {listed(small)}. Give more text, join some values "
            f"of {by}, or choose another --unit."
            if len(resampling) - len(small) < 2
            else f"Choose terms that are commoner or shared by more groups than "
            f"{listed(found.changes['term'])}, or join some values of {by}."
        )
    )


def _describe(
    found: Comparison, resampling: pd.DataFrame, by: str, *, by_text: bool
) -> Result[pd.DataFrame]:
    changes = found.changes.round(
        {"change": 4, "low": 4, "high": 4, "p_value": 6, "p_uncorrected": 6}
    )
    tested = changes.dropna(subset="p_value")
    differing = tested["term"][tested["p_value"] < SIGNIFICANT]
    absent = changes["term"][changes["uses"] == 0]
    rare = changes["term"][changes["p_value"].isna() & (changes["uses"] > 0)]
    kinds = {str(kind): groups for kind, groups in resampling.groupby("unit")["group"]}
    parts = resampling["group"][resampling["documents"] < FEWEST_UNITS]
    if by_text:
        kinds = {"documents": resampling["group"]}
    texts = counted(int(resampling["documents"].sum()), "text")
    least = smallest_p(resampling["documents"].tolist()) if list(kinds) == ["documents"] else 0
    ways = {"documents": "by document", "blocks": "by contiguous blocks", "rows": "by row"}
    how = [
        ways[kind] + (f" ({listed(groups)})" if len(kinds) > 1 else "")
        for kind, groups in kinds.items()
    ]
    short = resampling["group"][resampling["block_words"] < _LONG_BLOCK_WORDS]
    small = resampling["group"][~(resampling["units"] >= FEWEST_UNITS)]
    doubts = {
        f"With {texts} in these groups, p could not fall below {least:.2f} however much they "
        "differed. Add texts. To ask only whether these very texts differ, give --unit blocks; a "
        "table's rows must then be in the order of the text.": least >= SIGNIFICANT,
        f"These groups have under {FEWEST_UNITS} texts, so change and its interval describe those "
        f"texts alone: {listed(parts)}.": by_text and len(parts) > 0,
        f"These groups have too little text to take part: {listed(small)}.": len(small) > 0,
        f"These never occur: {listed(absent, 30)}.": len(absent) > 0,
        f"These could not be tested, since that takes two groups with uses in {FEWEST_UNITS} or "
        f"more documents, blocks or rows each: {listed(rare, 30)}.": len(rare) > 0,
        "With blocks, the test asks whether these texts differ more than their own parts do. It "
        f"cannot tell a difference of {by} from one of subject.": "blocks" in kinds,
        f"Blocks have under {_LONG_BLOCK_WORDS:,} words in {listed(short)}. Neighbouring ones may "
        "share a topic, which makes p-values too small.": len(short) > 0 and not by_text,
        "Each row counted as independent of the others.": "rows" in kinds,
    }
    verdict = (
        f"There are too few texts to test whether terms differ by {by}."
        if least >= SIGNIFICANT
        else f"{len(differing):,} of {counted(len(tested), 'term')} tested differ by {by} "
        f"(p < {SIGNIFICANT} after Benjamini-Hochberg correction)"
        f"{f': {listed(differing)}' if len(differing) else ''}."
    )
    return Result(
        value=changes,
        answers=[verdict],
        details=[
            "Change is about 0 for the same use, and about 1 for two separate senses. It reflects "
            "topic and style as well as meaning, so read the lines.",
            f"{counted(len(resampling), 'group')} were resampled {' and '.join(how)}"
            + (f", over {texts}." if "documents" in kinds else "."),
        ],
        doubts=applying(doubts),
        figures={
            "terms": len(changes),
            "tested": len(tested),
            "significant": len(differing),
            "resampled_by": list(kinds),
        },
        tables={
            "changes": changes,
            "groups": found.groups,
            "sense_shares": found.sense_shares,
            "lines": found.lines,
            "resampling": resampling,
        },
        shown=["changes"],
    )
