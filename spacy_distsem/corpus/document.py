"""A text as a reader hands it over, before tokenising."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.language.pos import Tagset


@dataclass(frozen=True, slots=True, eq=False)
class Annotation:
    """The tokens that a corpus brings with it, which we keep in place of our own.

    Attributes:
        tokens: Each token as it stands in the document's text.
        starts: Each token's character offset in that text.
        sentence_starts: The first token of each sentence. None leaves the splitting to us.
        lemmas: One for each token; "" where unknown.
        pos: A Universal Dependencies tag for each token; "" where unknown.
        tags: The corpus's own finer tags, such as CLAWS C5.
    """

    tokens: Coded
    starts: Positions
    sentence_starts: Positions | None = None
    lemmas: Coded | None = None
    pos: Coded | None = None
    tags: Coded | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Document:
    """A named text. A long one is streamed in pieces, which share its name.

    Attributes:
        name: The file's path below the corpus folder, or any label. Where a file holds several
            documents, each after the first has `:` and its place in the file added.
        text: The text as written.
        metadata: Author, year, genre and so on.
        offset: Where `text` starts in the whole document, in characters.
        annotation: The corpus's own tokens, if it has any.
        file: The file's path below the corpus folder, if the document was read from one.
        tagset: That of the whole corpus, in which a reader takes this document's tags.
    """

    name: str
    text: str
    metadata: Mapping[str, str] = field(default_factory=dict)
    offset: int = 0
    annotation: Annotation | None = None
    file: str = ""
    tagset: Tagset | None = None
