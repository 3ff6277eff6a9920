import json

import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats import jsonl


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.txt"])
def test_records_are_documents_with_metadata(read, name):
    records = [
        {"id": 7, "text": "A cold\u2028day", "meta": {"year": 1990}, "links": [], "tokens": 3},
        {"content": "Cut off \ud83d", "ok": True},
        {"text": None},
    ]
    corpus = read(name, "\r\n\r\n".join(map(json.dumps, records)))
    assert [(each.name, each.text, each.metadata) for each in corpus.documents] == [
        (name, "A cold\u2028day", {"id": "7", "tokens": "3", "year": "1990"}),
        (f"{name}:3", "Cut off \ufffd", {"id": "3", "ok": "true"}),
        (f"{name}:5", "", {"id": "5"}),
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"tokens": ["New York", "froze"], "lemmas": ["NY", "freeze"], "pos": ["NNP", "VBD"]},
        {
            "text": "New York  froze",
            "tokens": [
                {"start": 0, "end": 8, "lemma": "NY", "pos": "PROPN"},
                {"start": 9, "end": 10, "lemma": " ", "pos": "SPACE"},
                {"start": 10, "end": 15, "lemma": "freeze", "pos": "VERB"},
            ],
        },
    ],
)
def test_a_records_own_tokens_are_kept(read, record):
    corpus = read("a.jsonl", json.dumps(record))
    assert corpus.tokens.tolist() == ["New York", "froze"]
    assert corpus.lemmas.tolist() == ["NY", "freeze"]
    assert corpus.pos.tolist() == ["PROPN", "VERB"]
    assert corpus.documents[0].text[corpus.starts[1] :].strip() == "froze"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "Unterminated string"),
        ('["a"]', "not an object"),
        ('{"tweet": "a"}', 'no "text"; its keys are tweet'),
        ('{"text": ["a"]}', "not a string"),
        ('{"text": "a", "tokens": ["b"]}', "token 'b' is not in its text"),
        ('{"tokens": [{"id": 1}]}', "neither strings nor objects"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_named(read, line, message):
    with pytest.raises(DistsemError, match=rf"a\.jsonl, line 2: .*{message}"):
        read("a.jsonl", f'{{"text": "Fine"}}\n{line}\n')


def test_an_endless_record_is_refused(read, monkeypatch):
    monkeypatch.setattr(jsonl, "LONGEST_RECORD", 600_000)
    with pytest.raises(DistsemError, match="line 1: the record runs past 600,000"):
        read("a.jsonl", json.dumps({"text": "cold " * 150_000}))
