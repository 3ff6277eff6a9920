"""English function words, which WordNet lacks or lists only as rare nouns (*a*, *in*, *is*)."""

# Model-written. Shares are rough, and follow Universal Dependencies conventions.
_GROUPS: list[tuple[dict[str, float], str]] = [
    ({"DET": 1}, "a an the every another"),
    ({"DET": 0.8, "PRON": 0.2}, "this these those each some any all both either neither"),
    ({"DET": 0.9, "INTJ": 0.1}, "no"),
    ({"SCONJ": 0.45, "PRON": 0.35, "DET": 0.2}, "that"),
    (
        {"PRON": 1},
        "i me my myself you your yours yourself yourselves he him his himself she her hers "
        "herself it its itself we us our ours ourselves they them their theirs themselves "
        "oneself who whom whose whoever what whatever which whichever someone somebody "
        "something anyone anybody anything everyone everybody everything nobody nothing none "
        "thou thee thy thine ye",
    ),
    ({"PRON": 0.7, "NOUN": 0.3}, "mine"),
    ({"PRON": 0.7, "ADV": 0.3}, "there"),
    (
        {"ADP": 1},
        "of in at by for from with into onto upon among amongst amid between during despite "
        "toward towards via per within without against beside throughout than unto versus",
    ),
    (
        {"ADP": 0.8, "ADV": 0.2},
        "on about above across along around behind below beneath beyond over through under "
        "underneath up down out off",
    ),
    ({"ADP": 0.6, "SCONJ": 0.3, "ADV": 0.1}, "as after before since until till except"),
    ({"ADP": 0.6, "VERB": 0.3, "SCONJ": 0.1}, "like"),
    ({"PART": 0.6, "ADP": 0.4}, "to"),
    ({"PART": 1}, "not n't"),
    ({"PART": 0.6, "AUX": 0.4}, "'s"),
    ({"CCONJ": 1}, "and or but nor &"),
    ({"SCONJ": 1}, "if because although though unless whether whereas whilst lest"),
    ({"SCONJ": 0.85, "NOUN": 0.15}, "while"),
    ({"ADV": 0.6, "SCONJ": 0.4}, "when where why how whenever wherever whereby wherein"),
    ({"ADV": 0.8, "SCONJ": 0.2}, "so"),
    ({"AUX": 1}, "could would should shall must ought cannot 'll 'd ca wo"),
    ({"AUX": 0.95, "NOUN": 0.05}, "can will may might"),
    ({"AUX": 0.9, "VERB": 0.1}, "be am is are was were been 'm 're 've"),
    ({"AUX": 0.8, "VERB": 0.1, "NOUN": 0.1}, "being"),
    ({"AUX": 0.6, "VERB": 0.4}, "have has had do does did"),
    (
        {"NUM": 1},
        "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
        "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty "
        "ninety hundred thousand million billion",
    ),
    ({"NUM": 0.6, "PRON": 0.25, "NOUN": 0.15}, "one"),
    ({"INTJ": 1}, "oh ah yes yeah hello hi alas wow um uh er erm"),
]

CLOSED_CLASSES = {word: shares for shares, words in _GROUPS for word in words.split()}

CLITIC_LEMMAS = {"'m": "be", "'re": "be", "'s": "be", "'ve": "have"}
REFLEXIVES = frozenset(
    {"oneself", "myself", "yourself", "himself", "herself", "itself", "thyself"}
    | {"ourselves", "yourselves", "themselves"}
)
POSSESSIVES = frozenset({"my", "your", "his", "her", "its", "our", "their", "thy"})
PARTICLES = frozenset(
    {"up", "down", "out", "off", "back", "away", "apart", "aside", "together", "forth", "forward"}
    | {"in", "on", "over", "through", "around", "round", "along", "about", "across", "by"}
)
PREPOSITIONS = frozenset(word for word, shares in CLOSED_CLASSES.items() if "ADP" in shares)
NUMERALS = tuple(word for word, shares in CLOSED_CLASSES.items() if "NUM" in shares)
