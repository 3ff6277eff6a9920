from spacy_distsem.corpus.layers import pos_shares
from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.language.pos import UNIVERSAL_TAGS
from spacy_distsem.tables.concordance import Concordance


def tags(*rows, pos=None):
    uses = uses_from_rows(Concordance(*map(list, zip(*rows, strict=True)), pos))
    return [UNIVERSAL_TAGS[column] for column in pos_shares(uses).argmax(axis=1)]


def test_context_decides():
    assert tags(
        ("They will", "book", "a room."),
        ("She read the", "book", "twice."),
        ("The bread", "was", "baked at home."),
        ("The bread", "was", "a gift."),
        ("", "interesting", ""),
    ) == ["VERB", "NOUN", "AUX", "VERB", "ADJ"]


def test_the_users_tag_is_believed():
    rows = [("She read the", "book", "."), ("", "light", ""), ("She read the", "book", ".")]
    assert tags(*rows, pos=["VERB", "ADV", ""]) == ["VERB", "ADV", "NOUN"]
