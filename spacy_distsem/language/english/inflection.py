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
