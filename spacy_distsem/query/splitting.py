"""Let a query's words be found where the tokeniser splits them."""

from dataclasses import replace

from spacy_distsem.language.language import language_for
from spacy_distsem.query.conditions import listed_words
from spacy_distsem.query.syntax import Choice, Node, Pattern, Repeat, Series, Test, Token


def allow_split_words(pattern: Pattern, lang: str) -> Pattern:
    """Make `"don't"` also match `do` `n't`, and likewise `"well-known"` and `"of course"`."""
    match pattern:
        case Series(parts) | Choice(parts):
            return replace(pattern, parts=tuple(allow_split_words(part, lang) for part in parts))
        case Repeat(part) | Node(part):
            return replace(pattern, part=allow_split_words(part, lang))
        case Token(Test("word", expression) as test):
            splits = [
                language_for(lang).tokenize(word)[0].tolist() for word in listed_words(expression)
            ]
            series = [
                Series(tuple(Token(replace(test, pattern=_literal(piece))) for piece in pieces))
                for pieces in splits
                if len(pieces) > 1
            ]
            return Choice((pattern, *series)) if series else pattern
    return pattern


def _literal(piece: str) -> str:
    return piece.replace(".", r"\.")
