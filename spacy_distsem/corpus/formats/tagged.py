"""Running text with a tag on each word: `cold_JJ` or `cold/JJ`."""

import re
from collections.abc import Iterator

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.formats.building import annotated, is_known_tagset, join_tokens
from spacy_distsem.corpus.formats.opening import open_text
from spacy_distsem.corpus.formats.parts import CorpusFile, ReadPart, continued
from spacy_distsem.corpus.formats.plain import text_pieces

_MARKUP = re.compile(r"</?[A-Za-z][\w:-]*(?: [^<>\n]*)?>")
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_FEWEST_TOKENS = 4


def tag_separator(sample: str) -> str | None:
    """The character between word and tag, if nine words in ten have one."""
    chunks = _MARKUP.sub(" ", sample).split()
    for separator in "_/":
        split = (chunk.rpartition(separator) for chunk in chunks)
        tags = [tag for word, _, tag in split if word and tag]
        if len(tags) >= max(0.9 * len(chunks), _FEWEST_TOKENS) and (
            sum(not tag.islower() for tag in tags) >= 0.9 * len(tags)
            or is_known_tagset(Coded.of(tags))
        ):
            return separator
    return None


def read_tagged(file: CorpusFile, encoding: str | None = None) -> Iterator[ReadPart]:
    """The words alone are the text. Tags in angle brackets, such as `<s>`, are left out."""
    start = file.origin()
    separator = None
    with open_text(file.path, encoding) as stream:
        for piece in text_pieces(stream, file.name):
            separator = separator or tag_separator(piece[:5000]) or max("_/", key=piece.count)
            words, tags, gaps = [], [], []
            for paragraph in _PARAGRAPH_END.split(_MARKUP.sub(" ", piece)):
                for chunk in paragraph.split():
                    word, _, tag = chunk.rpartition(separator)
                    words.append(word or chunk)
                    tags.append(tag if word else "")
                    gaps.append(" ")
                if gaps:
                    gaps[-1] = "\n\n"
            text, starts = join_tokens(words, gaps)
            document = annotated(start, text, Coded.of(words), starts, tags=Coded.of(tags))
            yield ReadPart(document)
            start = continued(document)
