"""Parts of speech as users write them, mapped to Universal Dependencies tags."""

import re
from functools import lru_cache

from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES

# Whole tags and names, then a pattern for the Penn, CLAWS (C5, C7) and TreeTagger families.
# The first match wins. "PP" and "PP$" are pronouns, as in Sketch Engine's tagset.
_SPELLINGS = {
    "PROPN": ("propn|proper ?noun|proper ?name|name|pnoun|prop", r"nnps?|np[sz012]?z?|np[dm][12]"),
    "PUNCT": ("punct|punctuation|punc|stop|sent", r"pu[lnqr]|y[a-z]{3}|hyph|nfp|-[lr]rb-|\W+"),
    "SYM": ("sym|symbol", r"fo"),
    "INTJ": ("intj|interj|interjection", r"uh|itj"),
    "NUM": ("num|numeral|number|card", r"cd|crd|mc(1|2|ge|mc)?|mf"),
    "AUX": ("aux|auxiliary|auxiliary verb|modal|modal verb", r"md|vm[0k]?"),
    "PART": ("part|particle|prt", r"to0?|pos|ge|xx0?"),
    "SCONJ": ("sconj|subordinating conjunction|subordinator", r"cj[st]|cs[antw]?|in/that|bcl"),
    "CCONJ": ("cconj|conj|conjunction|coordinating conjunction", r"ccb?|cjc"),
    "ADP": ("adp|adposition|prep|preposition|postposition", r"in|prf|i[fiow]|avp|rpk?"),
    "PRON": (
        "pron|pronoun",
        r"prp\$?|pp[$z]?|wp[$z]?|ex0?|pn[a-z1]{0,3}|pp[ghixy][a-z12]{0,2}|appge|dps",
    ),
    "DET": ("det|determiner|art|article", r"[pw]?dt|dt[0q]|at[01]?|d[abd][12rtq]?(r|t|ge|v)?"),
    "ADJ": ("adj|adjective|a|j", r"jj[rst]?|jk|aj[0cs]|ord"),
    "ADV": ("adv|adverb|r", r"rb[rs]?|wrb|av[0q]|r(a|ex|l|t|[gr](q|qv|r|t)?)"),
    "VERB": ("verb|v|main verb|lexical verb", r"v[bdhv][0bdgimnprz]?[krz]?"),
    "NOUN": ("noun|n|subst|substantive|common noun", r"nn[a-z]?[012z]?|nd1"),
    "X": ("x|other|foreign", r"fw|fu|unc|ls|zz[012]?|add|afx|gw"),
}
UNIVERSAL_TAGS = tuple(_SPELLINGS)
TAG_COLUMNS = {tag: column for column, tag in enumerate(UNIVERSAL_TAGS)}
# The tokens around a word that a built-in tagger reads.
TAGGER_OFFSETS = (-3, -2, -1, 0, 1, 2, 3)
_PREPOSITIONS = {word for word, shares in CLOSED_CLASSES.items() if "ADP" in shares} | {
    *("near", "past", "inside", "outside", "round", "unlike", "including", "worth", "plus")
}


def universal_pos(tag: str, word: str = "") -> str:
    """The UD tag for a UD, Penn or CLAWS tag or an English name; "" if it is none of these.

    An ambiguity tag (`AJ0-VVN`) counts as its first half, and a ditto tag (`II21`) as its base.
    `PRP` is a pronoun in Penn and a preposition in C5: the tagged `word`, if given, decides.
    """
    if word and tag.upper().startswith("PRP") and word.lower() in _PREPOSITIONS:
        return "ADP"
    return _universal(tag)


@lru_cache(maxsize=4096)
def _universal(tag: str) -> str:
    text = tag.strip().lower()
    bare = text.rstrip(".")
    for candidate in (text, bare, bare.removesuffix("s"), re.sub(r"[-_:].*|[2-4]\d$", "", bare)):
        for universal, patterns in _SPELLINGS.items():
            if any(re.fullmatch(pattern, candidate) for pattern in patterns):
                return universal
    return ""
