"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.building import annotated, join_tokens, known_values
from spacy_distsem.corpus.formats.opening import open_text
from spacy_distsem.corpus.formats.parts import (
    LONGEST_RECORD,
    CorpusFile,
    TokenLines,
    lines_of,
    new_document,
    stretches,
)

COLUMNS = 10
NO_SPACE = "SpaceAfter=No"

_PART_CHARACTERS = 4_000_000
_CUTS = (r"\n\r?\n(?=(?:#.*\n){0,50}?# ?newdoc\b)", r"\n\r?\n")
_NEW_DOCUMENT = re.compile(r"# ?newdoc(?:[ _]id)?\s*(?:=(.*))?")
_METADATA = re.compile(r"# ?(?:meta::|newdoc[ _])([^=]+)=(.*)")
_OTHER_ID = re.compile(r"(\d+)([-.])(\d+)")


def read_conllu(file: CorpusFile, encoding: str | None = None) -> Iterator["ConlluPart"]:
    """A file in parts that end with a document if possible, or else with a sentence."""

    def too_long(line: int) -> str:
        return (
            f"{file.name}, line {line}: the sentence runs past {LONGEST_RECORD:,} characters. In "
            "CoNLL-U a blank line follows each sentence."
        )

    start = origin = file.origin()
    with open_text(file.path, encoding) as stream:
        for stretch in stretches(stream, _PART_CHARACTERS, _CUTS, LONGEST_RECORD, too_long):
            part = ConlluPart(stretch, origin, start)
            start = part.next_start()
            yield part


@dataclass
class _Pending:
    """The document that is being read."""

    place: int | None
    metadata: dict[str, str]
    # Those of all words in one list, since a list for each keeps the garbage collector busy.
    cells: list[str] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    # The first word, the number of words and the row of each token that is several words.
    multiwords: list[tuple[int, int, list[str]]] = field(default_factory=list)


class ConlluPart(TokenLines):
    """Whole sentences. The tokens are the syntactic words; empty nodes are left out."""

    def parse(self) -> tuple[list[Document], list[int]]:
        pending = [current := _Pending(None, {})]
        token_lines = []
        known = current.cells
        for index, line in enumerate(lines_of(self.stretch.text)):
            cells = line.split("\t")
            if len(cells) == COLUMNS and cells[0].isdigit() and cells[1]:
                if cells[0] == "1":
                    current.sentence_starts.append(len(known) // COLUMNS)
                known += cells
                token_lines.append(index)
            elif not line.strip():
                current.sentence_starts.append(len(known) // COLUMNS)
            elif new := _NEW_DOCUMENT.fullmatch(line):
                if known or current.place is not None:
                    pending.append(current := _Pending(None, {}))
                    known = current.cells
                current.place = self.stretch.first_line + index
                current.metadata |= {"id": new[1].strip()} if new[1] else {}
            elif line.startswith("#"):
                if not known and (entry := _METADATA.fullmatch(line)):
                    current.metadata[entry[1].strip()] = entry[2].strip()
            elif len(cells) == COLUMNS and (other := _OTHER_ID.fullmatch(cells[0])):
                if other[2] == "-":
                    words = int(other[3][:9]) - int(other[1][:9]) + 1
                    current.multiwords.append((len(known) // COLUMNS, words, cells))
            else:
                raise DistsemError(
                    f"{self.origin.name}, line {self.stretch.first_line + index}: a CoNLL-U line "
                    f"has a number, a word and 8 more columns, separated by tabs, but this is "
                    f"{line[:60]!r}. Mend the line."
                )
        documents = [self._document(each, number == 0) for number, each in enumerate(pending)]
        return documents, token_lines

    def _document(self, pending: _Pending, is_first: bool) -> Document:
        if is_first and self.stretch.first_line == 1:
            start = new_document(self.origin, None, pending.metadata)
        elif pending.place is None:
            start = self.start
        else:
            start = new_document(self.origin, pending.place, pending.metadata)
        if not pending.cells:
            return start
        words, lemmas, pos, tags = (pending.cells[n::COLUMNS] for n in (1, 2, 3, 4))
        gaps = ["" if NO_SPACE in misc else " " for misc in pending.cells[COLUMNS - 1 :: COLUMNS]]
        for first, count, row in pending.multiwords:
            last = min(first + count, len(words)) - 1
            if last >= first:
                # `didn't` is `did` and `n't`, but `du` cannot be spelled with `de` and `le`.
                gap = "" if "".join(words[first : last + 1]) == row[1] else " "
                gaps[first:last] = [gap] * (last - first)
                gaps[last] = "" if NO_SPACE in row[-1] else " "
        text, starts = join_tokens(words, gaps)
        return annotated(
            start,
            text,
            Coded.of(words),
            starts,
            sentence_starts=pending.sentence_starts,
            lemmas=known_values(lemmas),
            pos=known_values(pos),
            tags=known_values(tags),
        )
