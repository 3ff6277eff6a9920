"""The names that concordancers and their users give to columns, best first."""

import re
import unicodedata

LEFT = ("left", "left context", "context before", "pre", "context left", "preceding context")
RIGHT = ("right", "right context", "context after", "post", "context right", "following context")
NODE = ("node", "kwic", "query item", "keyword", "node word", "hit", "r0")
WORD = ("word", "term", "words", "terms", "word form", "token", "target word")
WORD_OF_POS = {
    **dict.fromkeys(("adjective", "adjectives"), "ADJ"),
    **dict.fromkeys(("noun", "nouns"), "NOUN"),
    **dict.fromkeys(("verb", "verbs"), "VERB"),
    **dict.fromkeys(("adverb", "adverbs"), "ADV"),
}
LEMMA = ("lemma", "lemmas", "headword")
POS = ("pos", "upos", "part of speech", "pos tag")
MATCH = ("match", "phrase")
LINE = ("concordance line", "concordance")
PASSAGE = ("sentence", "context", "example")
FREQUENCY = ("frequency", "freq", "count")
# Only beside ranks and frequencies, as in AntConc's word lists, do these name the words.
COUNTED = ("type", "item")
TAGGED_NODE = "tagged query item"
NODE_AND_RIGHT = "node and right"

LONE_WORD = (*WORD, *WORD_OF_POS, *LEMMA, "node")
KNOWN = (*LEFT, *RIGHT, *NODE, *LONE_WORD, *POS, *MATCH, *LINE, *PASSAGE, NODE_AND_RIGHT)

# What starts the name of a cluster in a network.
GROUP_MARK = re.compile(r"(cluster\s*\w*|relation(al)?)\s*:\s*(?=\S)", re.IGNORECASE)
_SPACING = re.compile(r"[\s_.\-\ufeff]+")


def fold(name: str) -> str:
    """The form in which `Left Context`, `left_context` and R's `Left.Context` are one name."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", name).casefold())
