"""Polysemy outside English, from the Open Multilingual Wordnet files that NLTK downloads."""

from collections import Counter
from pathlib import Path

from spacy_distsem.core.decoding import read_text
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.language.keys import word_key

_COLLECTIONS = {"omw-2.0": "wn-data", "omw-1.4": "wn-data", "extended_omw": "wn-wikt"}
# spaCy's language codes, and the wordnets'.
_CODE_PAIRS = (
    "ar:arb bg:bul ca:cat cs:ces da:dan de:deu el:ell es:spa eu:eus fi:fin fr:fra he:heb hr:hrv "
    "hu:hun id:ind is:isl it:ita ja:jpn la:lat lt:lit ms:zsm nb:nob nl:nld nn:nno pl:pol pt:por "
    "ro:ron ru:rus sk:slk sl:slv sq:als sv:swe th:tha tr:tur uk:ukr zh:cmn"
)
_CODES = dict(pair.split(":") for pair in _CODE_PAIRS.split())


def synset_counts(lang: str, wordnet: str | Path | None = None) -> dict[str, int] | None:
    """Each lemma's number of synsets, from a `.tab` file or else from the user's NLTK data.

    None for English, whose table is built in, and for a language that has no wordnet installed.
    """
    text = _installed(lang) if wordnet is None else read_text(wordnet)
    if text is None:
        return None
    rows = (line.split("\t") for line in text.splitlines() if not line.startswith("#"))
    senses = {(word_key(row[2]), row[0]) for row in rows if row[2:] and row[1].endswith("lemma")}
    if not senses:
        raise DistsemError(
            f"{wordnet or 'The installed wordnet'} has no lemmas. Give an Open Multilingual "
            "Wordnet file, such as wn-data-fra.tab."
        )
    return dict(sorted(Counter(lemma for lemma, _ in senses).items()))


def _installed(lang: str) -> str | None:
    if lang not in _CODES:
        return None
    import nltk
    from nltk.corpus.reader import CorpusReader

    for collection, prefix in _COLLECTIONS.items():
        for name in (collection, f"{collection}.zip/{collection}/"):
            try:
                root = nltk.data.find(f"corpora/{name}")
                reader = CorpusReader(root, rf".*/{prefix}-{_CODES[lang]}\.tab")
                if files := reader.fileids():
                    return str(reader.raw(files[0]))
            except (LookupError, PermissionError):
                # NLTK says "not found" of files that it merely distrusts.
                for folder in (Path(top, "corpora", name) for top in nltk.data.path):
                    if any(folder.glob(f"*/{prefix}-{_CODES[lang]}.tab")):
                        raise DistsemError(
                            f"NLTK refuses to read {folder}, as it does with linked or "
                            "group-writable files. Copy the .tab file, and give it with --wordnet."
                        ) from None
    return None
