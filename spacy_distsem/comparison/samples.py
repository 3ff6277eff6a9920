"""The uses that `compare` works on, and the units in which they are resampled."""

import zlib
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from statistics import median_low

import numpy as np
import pandas as pd

from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.core.defaults import Unit
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.stats.association import belongs_to
from spacy_distsem.tables.categories import as_categories, read_categories
from spacy_distsem.tables.cells import tidy
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.table import Table
from spacy_distsem.tables.texts import Texts
from spacy_distsem.vectors.contexts import FOR_SENSES
from spacy_distsem.word_senses.inventory import term_uses

FEWEST_DOCUMENTS = 6
_BLOCKS_IN_SHORTEST = 10
_BLOCKS_IN_MEDIAN = 15
_SHORTEST_BLOCK = 1500
_CHARACTERS_PER_WORD = 6
_LINE = ["left", "node", "right"]


@dataclass(frozen=True, eq=False)
class Sample:
    """A fair sample of each term's uses in each group.

    Attributes:
        uses: The columns term, group, document, position, left, node and right.
        counts: How often each term occurs in each group, sampled or not.
        lengths: The length of each group's documents, in the unit of `position`.
        in_characters: Whether that unit is the character; else it is the row.
        ungrouped: How many rows or documents have no group.
        in_order: Whether positions are known, and not just taken from the order of the rows.
        notes: What was done to the groups' names.
    """

    uses: pd.DataFrame
    counts: Counter[tuple[str, str]]
    lengths: dict[tuple[str, str], int]
    in_characters: bool
    ungrouped: int
    in_order: bool = True
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> Concordance:
        """The uses as concordance lines."""
        return Concordance(*(self.uses[column].tolist() for column in _LINE))


def sample_table(
    table: Table,
    rows: Concordance,
    terms: Coded,
    by: str,
    texts: Texts,
    *,
    most: int,
    keep_na: bool,
    seed: int,
) -> Sample:
    """From concordance lines."""
    [groups], notes = read_categories(table, [by], keep_na=keep_na)
    uses = pd.DataFrame({"term": terms.tolist(), "group": groups, "document": texts.names})
    uses["position"] = texts.places or range(len(uses))
    uses = uses.assign(left=rows.left, node=rows.node, right=rows.right)
    # Sorted, so that the order of the rows changes neither the sample nor the shuffles.
    uses = uses.sort_values(["term", "group", "document", *_LINE, "position"], ignore_index=True)
    if not texts.in_characters:
        # Each term's lines cover the whole text, whether the table is sorted by term or by place.
        runs = uses.groupby(["term", "group", "document"])["position"]
        longest = runs.transform("size").groupby([uses["group"], uses["document"]]).transform("max")
        ranks = runs.rank(method="first").astype(np.int64) - 1
        uses["position"] = ranks * longest // runs.transform("size")
    uses["lot"] = np.random.default_rng(seed).random(len(uses))
    ungrouped = int((uses["group"] == "").sum())
    uses = uses[uses["group"] != ""]
    lengths = (uses.groupby(["group", "document"])["position"].max() + 1).to_dict()
    uses = uses[uses["term"] != ""]
    counts = Counter(zip(uses["term"], uses["group"], strict=True))
    known = texts.in_characters, ungrouped, texts.places is not None, notes
    return Sample(_thin(uses, most), counts, lengths, *known)  # type: ignore[arg-type]


def sample_corpus(
    reader: CorpusReader,
    matcher: TermMatcher,
    by: str,
    *,
    most: int,
    keep_na: bool,
    seed: int,
    processes: int | None,
) -> Sample:
    """Stream a corpus, in memory that does not grow with it."""
    kept: list[pd.DataFrame] = []
    counts: Counter[tuple[str, str]] = Counter()
    lengths: dict[tuple[str, str], int] = {}
    columns: set[str] = set()
    work = partial(_sample_batch, matcher=matcher, by=by, most=most, seed=seed)
    for batch, named in reader.map_batches(work, processes=processes):
        kept.append(batch.uses)
        counts += batch.counts
        lengths |= batch.lengths
        columns |= named
        if sum(map(len, kept)) > 2 * sum(min(count, most) for count in counts.values()):
            kept = [_thin(pd.concat(kept, ignore_index=True), most)]
    spellings = [group for group, _ in lengths]
    if not any(spellings):
        known = f"It has: {listed(sorted(columns), 20)}." if columns else "It has no metadata."
        raise DistsemError(
            f"The corpus has no values for {by!r}. {known} Give a table with the columns file and "
            f"{by} as --metadata, or compare --by file or --by folder."
        )
    [groups], notes = as_categories([tidy(spellings)], by, keep_na=keep_na)
    name = dict(zip(spellings, groups, strict=True))
    uses = pd.concat(kept, ignore_index=True)
    uses["group"] = uses["group"].map(name)
    totals: Counter[tuple[str, str]] = Counter()
    for (term, group), count in counts.items():
        totals[term, name[group]] += count if name[group] else 0
    lengths = {(name[group], each): n for (group, each), n in lengths.items() if name[group]}
    uses = _thin(uses[uses["group"] != ""], most)
    return Sample(uses, totals, lengths, True, groups.count(""), notes=notes)


def _sample_batch(
    batch: Corpus, *, matcher: TermMatcher, by: str, most: int, seed: int
) -> tuple[Sample, set[str]]:
    documents = batch.documents
    groups = np.array([_group_of(document, by) for document in documents], object)
    names = np.array([document.name for document in documents], object)
    offsets = np.array([document.offset for document in documents], np.int64)
    found, terms = term_uses(batch, matcher)
    owners = batch.document_of(found.start)
    # A lot for every token, so that a term's sample does not depend on the other terms.
    key = [seed, zlib.crc32(names[0].encode("utf-8", "surrogatepass")), int(offsets[0])]
    uses = pd.DataFrame(
        {
            "term": terms.tolist(),
            "group": groups[owners],
            "document": names[owners],
            "position": offsets[owners] + batch.starts[found.start],
            "lot": np.random.default_rng(key).random(len(batch))[found.start],
        }
    )
    uses = uses[uses["group"] != ""]
    counts = Counter(zip(uses["term"], uses["group"], strict=True))
    uses = _thin(uses, most)
    found = found.take(uses.index.to_numpy())
    first, last = found.sentence_bounds()
    uses = uses.assign(
        left=batch.quote(np.maximum(first, found.start - FOR_SENSES.window), found.start),
        node=found.nodes.tolist(),
        right=batch.quote(found.end, np.minimum(last, found.end + FOR_SENSES.window)),
    )
    lengths = {
        (g, each.name): each.offset + len(each.text)
        for g, each in zip(groups, documents, strict=True)
    }
    columns = {column for document in documents for column in document.metadata}
    return Sample(uses, counts, lengths, True, 0), columns


def _group_of(document: Document, by: str) -> str:
    path = document.file or document.name
    values = {"file": path, "folder": path.rpartition("/")[0]}
    values |= {column.strip().casefold(): value for column, value in document.metadata.items()}
    return values.get(by.strip().casefold(), "").strip()


def _thin(uses: pd.DataFrame, most: int) -> pd.DataFrame:
    return uses[uses.groupby(["term", "group"])["lot"].rank(method="first") <= most]


def whole_texts(sample: Sample, unit: Unit) -> Positions | None:
    """Each use's text, if texts are what the test shuffles.

    They are not where groups share the same texts, as constructions do. Nor are they where each
    group is one text that can be cut into blocks: then these very texts are what is compared.
    """
    texts, groups = (pd.factorize(sample.uses[name])[0] for name in ("document", "group"))
    one_each = len(sample.lengths) == len({group for group, _ in sample.lengths})
    if unit != "auto" or (one_each and sample.in_order) or not belongs_to(texts, groups):
        return None
    return texts


def resampling_units(sample: Sample, unit: Unit) -> tuple[Positions, pd.DataFrame]:
    """Each use's unit, and for each group: documents, unit, units and block_words.

    Only blocks that adjoin in a document get consecutive numbers.
    """
    uses = sample.uses
    documents = pd.DataFrame(
        [(*key, n) for key, n in sample.lengths.items()], columns=["group", "document", "length"]
    )
    groups = documents.groupby("group")["length"].agg(documents="size", length="sum")
    groups["unit"] = unit
    if unit == "auto":
        parts = "blocks" if sample.in_order else "rows"
        groups["unit"] = np.where(groups["documents"] < FEWEST_DOCUMENTS, parts, "documents")
    # All blocks are equally long, since only then can they stand in for each other.
    cut = groups["length"][groups["unit"] == "blocks"].tolist() or [0]
    shortest = _SHORTEST_BLOCK if sample.in_characters else 1
    block = max(min(cut) / _BLOCKS_IN_SHORTEST, median_low(cut) / _BLOCKS_IN_MEDIAN, shortest)
    is_cut = documents["group"].map(groups["unit"] == "blocks")
    pieces = (documents["length"] / block).round().clip(lower=1)
    documents["pieces"] = pieces.where(is_cut, 1).astype(np.int64)
    documents["first"] = (documents["pieces"] + 1).cumsum() - documents["pieces"]
    placed = uses[["group", "document", "position"]].merge(documents, how="left")
    units = placed["first"] + placed["position"] * placed["pieces"] // placed["length"]
    groups["units"] = documents.groupby("group")["pieces"].sum()
    words = groups["length"] / groups["units"] / _CHARACTERS_PER_WORD
    groups["block_words"] = words.round(-1).where(
        (groups["unit"] == "blocks") & sample.in_characters
    )
    by_row = groups["unit"] == "rows"
    groups["units"] = groups["units"].mask(by_row, uses.groupby("group").size())
    units = units.mask(placed["group"].map(by_row), 2 * placed.index.to_series())
    return units.to_numpy(np.int64), groups.drop(columns="length").reset_index()
