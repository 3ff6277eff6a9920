"""Parts of speech as users write them, mapped to Universal Dependencies tags."""

import re
from functools import lru_cache
from typing import Literal

import numpy as np

from spacy_distsem.core.coded import Coded
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES

Tagset = Literal["penn", "c5", "c7", "unknown"]

# Whole tags and names, then a pattern for the Penn, CLAWS (C5, C7) and TreeTagger families.
# The first match wins. "PP" and "PP$" are pronouns, as in Sketch Engine's tagset.
_SPELLINGS = {
    "PROPN": ("propn|proper ?noun|proper ?name|name|pnoun|prop", r"nnps?|np[sz012]?z?|np[dm][12]"),
    "PUNCT": ("punct|punctuation|punc|stop|sent", r"pu[lnqr]|y(?:[a-z]{3})?|hyph|nfp|-[lr]rb-|\W+"),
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
_MODALS = {word for word, shares in CLOSED_CLASSES.items() if "AUX" in shares}
_BE = frozenset({"be", "am", "is", "are", "was", "were", "been", "being", "'m", "'re", "'s"})

# The tags by which each tagset is told from the others. Penn includes TreeTagger's variant.
_INVENTORIES: dict[Tagset, str] = {
    "penn": r"c[cd]|[pw]?dt|ex|fw|in|jj[rs]?|md|nnp?s?|nps?|pos|(prp|pp|wp)[$z]?|rb[rs]?|rp|sent|to"
    r"|uh|v[bhv][dgnpz]?|wrb",
    "c5": r"aj[0cs]|at0|av[0pq]|cj[cst]|crd|dps|dt[0q]|(ex|np|to|vm|xx|zz)0|itj|nn[012]|ord"
    r"|pn[ipqx]|pos|pr[fp]|pu[lnqr]|unc|v[bdhv][bdginz]",
    "c7": r"appge|at1?|bcl|ccb?|cs[antw]?|d[abd]\w*|ex|f[ouw]|ge|i[fiow]|jj[rt]?|jk|m[cdf][12]?|nd1"
    r"|nn[ablotu]?[12]?|np[dm]?[12]?|pn1?|pn[qx]\w|pp[ghixy]\w*|r[aelgprt]\w*|to|uh|vmk?|xx|zz[12]"
    r"|vb([0gimnrz]|d[rz])|v[dhv][0dginz]k?|y\w*",
}
# Other tagsets share a few tags with the English ones by chance, and mean other things by them.
_KNOWN_SHARE = 0.9
# What follows a tag proper: an alternative, CLAWS's marks of rarity, or the digits of a ditto tag.
_AFTER_TAG = re.compile(r"[-_:@%].*|[2-9][1-9]$")


def universal_pos(tag: str, word: str = "") -> str:
    """The UD tag for a UD, Penn or CLAWS tag or an English name; "" if it is none of these.

    An ambiguity tag (`AJ0-VVN`) counts as its first half, and a ditto tag (`II21`) as its base.
    `PRP` is a pronoun in Penn and a preposition in C5: the tagged `word`, if given, decides.
    """
    if word and tag.upper().startswith("PRP") and word.lower() in _PREPOSITIONS:
        return "ADP"
    return _universal(tag)


def universal_tags(tags: Coded, words: Coded, tagset: Tagset | None = None) -> Coded:
    """The UD tag for each of a corpus's or a column's tags; "" where there is none.

    All are read in one `tagset`, by default the one that fits them best. Where a tag of another
    tagset makes a form of *be* a verb, it is AUX, as in plain text.
    """
    if tagset is None:
        fits = _fits(tags, words)
        tagset = max(_INVENTORIES, key=fits.__getitem__)
    pos = tags.map(lambda tag: _in_tagset(tag, tagset))
    is_ours = tags.apply(lambda tag: tag.upper() in _SPELLINGS, bool)
    verbs = np.flatnonzero(pos.apply("VERB".__eq__, bool) & ~is_ours)
    is_be = words.take(verbs).apply(lambda word: word.lower().replace("’", "'") in _BE, bool)
    pos.ids[verbs[is_be]] = len(pos.values)
    return Coded([*pos.values, "AUX"], pos.ids).map(str).take(slice(None))


def find_tagset(tags: Coded, words: Coded, expected: Tagset | None = None) -> Tagset:
    """The tagset that fits best. One that is `expected` stands unless it is plainly wrong."""
    fits = _fits(tags, words)
    count = int(tags.apply(_has_letters, bool).sum())
    is_known = count and count - fits["unknown"] >= _KNOWN_SHARE * count
    found = max(_INVENTORIES, key=fits.__getitem__) if is_known else "unknown"
    return expected if expected and fits[found] - fits[expected] <= max(2, count / 4) else found


def is_known_tagset(tags: Coded) -> bool:
    """Whether these are tags that `universal_pos` knows: UD, Penn, TreeTagger or CLAWS."""
    return find_tagset(tags, tags) != "unknown"


def _fits(tags: Coded, words: Coded) -> dict[Tagset, int]:
    """How many of the tags each tagset has."""
    fits: dict[Tagset, int] = {"penn": 0, "c5": 0, "c7": 0, "unknown": 0}
    for number, (tag, count) in enumerate(zip(tags.values, tags.counts().tolist(), strict=True)):
        for tagset in _tagsets_with(tag):
            fits[tagset] += count
        # Two tagsets have each of these tags, and only the words show which is meant.
        if (bare := _bare(tag)) in ("prp", "md"):
            tagged = words.take(tags.ids == number).map(str.lower)
            if bare == "prp":
                penn = count - int(tagged.apply(_PREPOSITIONS.__contains__, bool).sum())
            else:
                penn = int(tagged.apply(_MODALS.__contains__, bool).sum())
            fits["penn"] -= count - penn
            fits["c5" if bare == "prp" else "c7"] -= penn
    return fits


@lru_cache(maxsize=4096)
def _has_letters(tag: str) -> bool:
    return any(map(str.isalpha, tag))


@lru_cache(maxsize=4096)
def _bare(tag: str) -> str:
    return _AFTER_TAG.sub("", tag.strip().lower())


@lru_cache(maxsize=4096)
def _tagsets_with(tag: str) -> tuple[Tagset, ...]:
    if _has_letters(tag) and not _universal(tag):
        return ("unknown",)
    return tuple(name for name, tags in _INVENTORIES.items() if re.fullmatch(tags, _bare(tag)))


@lru_cache(maxsize=4096)
def _in_tagset(tag: str, tagset: Tagset) -> str:
    if tagset in ("c5", "c7") and tagset in _tagsets_with(tag):
        if _bare(tag).startswith("vb"):
            return "AUX"
        return {"prp": "ADP", "md": "ADJ"}.get(_bare(tag)) or _universal(tag)
    return _universal(tag)


@lru_cache(maxsize=4096)
def _universal(tag: str) -> str:
    text = tag.strip().lower()
    bare = text.rstrip(".")
    for candidate in (text, bare, bare.removesuffix("s"), _AFTER_TAG.sub("", bare)):
        for universal, patterns in _SPELLINGS.items():
            if any(re.fullmatch(pattern, candidate) for pattern in patterns):
                return universal
    return ""
