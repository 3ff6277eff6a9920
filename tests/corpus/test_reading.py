import pandas as pd
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus import reading
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats import plain
from spacy_distsem.corpus.sources import open_corpus


@pytest.fixture
def sharded(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH_CHARACTERS", 50)
    monkeypatch.setattr(plain, "PIECE_CHARACTERS", 60)
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text("".join(f"Day {n} was cold.\n\n" for n in range(30)))
    (tmp_path / "texts/b.txt").write_text("")
    (tmp_path / "texts/c.txt").write_text("Cold nights.")
    return open_corpus(tmp_path / "texts")


def test_one_file_makes_many_shards_and_one_document(sharded):
    assert len(list(sharded.batches())) > 5
    text = sharded.read_keyed()
    assert text.keys.tolist()[-6:] == ["day", "29", "was", "cold", "cold", "nights"]
    assert text.document_offsets.tolist() == [0, 120, 120, 122]


def test_workers_give_the_same_keys(sharded):
    alone, shared = sharded.read_keyed(processes=1), sharded.read_keyed(processes=2)
    assert shared.keys.values == alone.keys.values
    assert shared.keys.ids.tolist() == alone.keys.ids.tolist()
    assert shared.sentence_offsets.tolist() == alone.sentence_offsets.tolist()


def test_the_fingerprint_follows_contents_and_settings(sharded, tmp_path):
    before = sharded.fingerprint()
    assert open_corpus(tmp_path / "texts").fingerprint() == before
    assert open_corpus(tmp_path / "texts", lang="de").fingerprint() != before
    (tmp_path / "texts/c.txt").write_text("Warm nights.")
    assert sharded.fingerprint() != before


def test_the_metadata_table_wins_over_the_file_where_it_is_filled(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Cold", "year": 1, "genre": "news"}')
    table = pd.DataFrame({"file": ["a"], "year": [2], "genre": [""]})
    [document] = open_corpus(tmp_path, metadata=table).documents()
    assert document.metadata == {"id": "1", "year": "2", "genre": "news"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([Document("a", "... !")], "there are no words in a"),
        ([Document("a", "One"), Document("a", "Two")], "share a name"),
        ([["a", "tokenised", "sentence"]], "a list of paths, or a list of texts"),
        ([], "The corpus is empty"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(DistsemError, match=message):
        open_corpus(source).read_keyed()


def test_a_generator_can_be_read_twice():
    reader = open_corpus(Document(str(number), "Cold day") for number in range(2))
    assert len(reader.read()) == len(reader.read_keyed()) == 4
