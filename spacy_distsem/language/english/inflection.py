"""Regular English inflection, in both directions."""

import re

# WordNet's own detachment rules (morphy), as NLTK applies them.
_DETACHMENTS = {
    "NOUN": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "VERB": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "ADJ": "er: est: er:e est:e",
    "ADV": "",
}
_RULES = {pos: [rule.split(":") for rule in rules.split()] for pos, rules in _DETACHMENTS.items()}
_ENDINGS = {pos: tuple(old for old, _ in rules) for pos, rules in _RULES.items()}
_DOUBLES = re.compile(r"(qu|[^aeiouy])*y?[aeiou][^aeiouwxy]")
_CONSONANT_Y = re.compile(r".*[^aeiou]y")
_LEARNED_PLURALS = (
    (r"(?<=\w{4})us$", "i"),
    (r"(?<=\w{3})um$", "a"),
    (r"(?<=[sx])is$", "es"),
    (r"(?<=eri|men)on$", "a"),
    (r"(?<=ul)a$", "ae"),
    (r"(?<=\w{3})[ei]x$", "ices"),
)
_PREFIX = re.compile("^(?:un|non|over|under|super|semi|ultra|hyper|dis|mis|pre|re|in|im|ir|il)")
_SUFFIX = re.compile("(?:ish|ness|less|like|ful|some|able|ous|ive|ing|est|ed|er|ly|al|ic|y|s)$")


def learned_plurals(noun: str) -> list[str]:
    """Latin and Greek plurals, which terms of art have though no dictionary may list them."""
    return [re.sub(old, new, noun) for old, new in _LEARNED_PLURALS if re.search(old, noun)]


def stems_of(word: str, shortest: int) -> list[str]:
    """What a word might be derived from by one prefix or suffix, real word or not."""
    stem = _SUFFIX.sub("", word)
    stems = [_PREFIX.sub("", word), stem, f"{stem}e", re.sub("i$", "y", stem)]
    stems.append(re.sub(r"(.)\1$", r"\1", stem))
    return [each for each in stems if shortest <= len(each) < len(word) + (stem != word)]


def detach_endings(form: str, pos: str) -> list[str]:
    """Every stem that `form` might be an inflection of, real word or not."""
    if not form.endswith(_ENDINGS[pos]):
        return []
    return [form[: -len(old)] + new for old, new in _RULES[pos] if form.endswith(old)]


def regular_forms(lemma: str, pos: str) -> list[str]:
    """The inflections that spelling rules give, whether or not anyone uses them."""
    if pos == "NOUN":
        return _with_s(lemma) + ([lemma[:-3] + "men"] if lemma.endswith("man") else [])
    if pos == "VERB":
        return [*_with_s(lemma), _before_e(lemma) + "ed", _before_ing(lemma) + "ing"]
    if pos == "ADJ":
        return [_before_e(lemma) + "er", _before_e(lemma) + "est"]
    return []


def _with_s(lemma: str) -> list[str]:
    if _CONSONANT_Y.fullmatch(lemma):
        return [lemma[:-1] + "ies"]
    if lemma.endswith(("s", "x", "z", "sh")):
        return [lemma + "es"]
    # Spelling does not tell *churches* from *epochs*, or *echoes* from *pianos*.
    return [lemma + "es", lemma + "s"] if lemma.endswith(("ch", "o")) else [lemma + "s"]


def _before_e(lemma: str) -> str:
    if _CONSONANT_Y.fullmatch(lemma):
        return lemma[:-1] + "i"
    return lemma + lemma[-1] if _DOUBLES.fullmatch(lemma) else lemma.removesuffix("e")


def _before_ing(lemma: str) -> str:
    if lemma.endswith("ie"):
        return lemma[:-2] + "y"
    if lemma == "be" or lemma.endswith(("ee", "oe", "ye")):
        return lemma
    return lemma + lemma[-1] if _DOUBLES.fullmatch(lemma) else lemma.removesuffix("e")
