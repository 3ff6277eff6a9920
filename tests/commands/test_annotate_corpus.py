import errno
import gzip
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import conllu
import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

import spacy_distsem
from spacy_distsem.classes.base import Classes, Tags
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus import reading
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats import conllu as conllu_reader
from spacy_distsem.corpus.formats import docbin, plain, vertical
from spacy_distsem.corpus.sources import open_corpus

TEXT = ' A "cold" day,  <very> cold.\r\n\r\nR&D is\nhot.\n'
FORMATS = ["vrt", "conllu", "jsonl", "spacy"]


def weather(on_batch=None, **labels):
    """Made in a function, so that workers get the class itself and need not import this file."""
    labels = labels or {"cold": "LOW", "hot": "HIGH"}

    class Weather(Classes):
        lang = "en"
        needs_context = False

        @property
        def labels(self):
            return list(labels.values())

        def tag(self, uses, *, evidence=False):
            if on_batch:
                on_batch(uses.nodes.values)
            confidence = uses.nodes.apply(
                lambda word: 0.91234 if word == "cold" else 0.5, np.float32
            )
            return Tags(uses.nodes.map(lambda word: labels.get(word, "")), confidence)

        def to_bundle(self):
            return Bundle("classes", labels)

    return Weather()


@pytest.fixture
def run(tmp_path):
    def annotate(files, output, classes=None, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        paths = [tmp_path / name for name in files]
        annotate.result = spacy_distsem.annotate(
            paths, classes=classes or weather(), output=tmp_path / output, **options
        )
        return (tmp_path / output).read_bytes()

    return annotate


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(reading, "_BATCH_CHARACTERS", 10)
    monkeypatch.setattr(plain, "PIECE_CHARACTERS", 60)
    monkeypatch.setattr(conllu_reader, "_PART_CHARACTERS", 60)
    monkeypatch.setattr(vertical, "_PART_CHARACTERS", 120)


def load_docs(data):
    return list(DocBin().from_bytes(data).get_docs(spacy.blank("xx").vocab))


def test_vertical_text(run):
    output = run({"a.txt": 'A "cold" R&D. So hot'}, "o.vrt", weather(cold="<L\tOW>", hot="HIGH"))
    assert output.decode() == (
        "<!-- #vrt positional-attributes: word distsem_class distsem_confidence -->\n"
        '<text id="a.txt" file="a.txt">\n<s>\nA\t_\t_\n"\t_\t_\n<g/>\ncold\t&lt;L OW&gt;\t0.912\n'
        '<g/>\n"\t_\t_\nR&amp;D.\t_\t_\nSo\t_\t_\nhot\tHIGH\t0.5\n</s>\n</text>\n'
    )


def test_conllu_is_read_by_the_conllu_library(run):
    first, second = conllu.parse(run({"a.txt": TEXT}, "o.conllu", weather(cold="A|B")).decode())
    assert first.metadata["newdoc id"] == "a.txt"
    assert first.metadata["sent_id"] != second.metadata["sent_id"]
    assert second.metadata["text"] == "R&D is hot."
    assert [token["id"] for token in second] == [1, 2, 3, 4]
    assert first[2]["misc"] == {
        "SpaceAfter": "No",
        "distsem_class": "A\\pB",
        "distsem_confidence": "0.912",
    }


def test_jsonl_and_the_result(run):
    record = json.loads(run({"a.txt": TEXT}, "o.jsonl", min_confidence=0.6))
    assert record["text"] == TEXT
    names = ("tokens", "starts", "distsem_class", "distsem_confidence")
    rows = list(zip(*map(record.get, names), strict=True))
    assert all(TEXT.startswith(token, start) for token, start, *_ in rows)
    assert [row for row in rows if row[2] or row[3]] == [
        ("cold", 4, "LOW", 0.912),
        ("cold", 23, "LOW", 0.912),
    ]
    assert run.result.tables["classes"].to_dict("records") == [{"class": "LOW", "uses": 2}]
    assert run.result.summary == ["Tagged 2 of 8 words in 1 file."]


def test_docbin_holds_what_the_component_sets(run):
    [doc] = load_docs(run({"a.txt": TEXT}, "o.spacy"))
    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_classes").classes = weather()
    expected = nlp(TEXT)
    assert [token.text_with_ws for token in doc] == [token.text_with_ws for token in expected]
    assert doc.user_data == {"id": "a.txt", "file": "a.txt", "offset": 0} | expected.user_data
    assert [token._.distsem_class for token in doc if token._.distsem_class] == [
        "LOW",
        "LOW",
        "HIGH",
    ]
    assert [sentence[0].text for sentence in doc.sents] == [" ", "R&D"]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


# An underscore that touches a word marks italics, and is no token.
PIECES = ["cold", " _ ", *" \n\t.<&#é\u2028"]


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=4))
def test_any_text_survives_every_format(scratch, texts):
    documents = [Document(f"d{n}", text) for n, text in enumerate([*texts, "hot"])]
    tagged = encode(documents, "en")
    for extension in FORMATS:
        spacy_distsem.annotate(documents, classes=weather(), output=scratch / f"o.{extension}")
        again = open_corpus(scratch / f"o.{extension}").read()
        assert again.tokens.tolist() == tagged.tokens.tolist()
        assert again.sentence_offsets.tolist() == tagged.sentence_offsets.tolist()
    assert [each.text for each in again.documents] == [*texts, "hot"]


CONLLU = (
    "# newdoc id = x\n# meta::genre = news\n# odd comment\n"
    "1-2\tcold's\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tcold\tcold\tNOUN\tNN\tA=B\t0\troot\t_\t{}\n"
    "2\t's\t's\tPART\tPOS\t_\t1\tcase\t_\tZ=1|A=2\n"
    "2.1\thot\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    "1\thot\thot\tADJ\tJJ\t_\t0\troot\t_\tZ=1{}\n"
)
CONLLU_IN = CONLLU.format("_", "")
CONLLU_OUT = CONLLU.format(
    "distsem_class=LOW|distsem_confidence=0.912", "|distsem_class=HIGH|distsem_confidence=0.5"
)
VERTICAL = "<doc  id='é'>\n<s>\ncold\tJJ\t7{}\n<g/>\n&#38;\tCC\t8{}\n</s>\n\nhot{}\n</doc>"
VERTICAL_IN = VERTICAL.format("", "", "")
VERTICAL_OUT = VERTICAL.format("\tLOW\t0.912", "\t_\t_", "\t\t\tHIGH\t0.5")
JSONL = (
    '{{ "n": 1.10, "text": "cold \\u00e9"{} }} \n\n{{"tokens": ["hot", " ", "x"]{}}}\n'
    '{{"text": "x", "tokens": 1{}}}'
)
JSONL_IN = JSONL.format("", "", "").replace('9" }', '9"}')
JSONL_OUT = JSONL.format(
    ',"tokens":["cold","é"],"starts":[0,5],"distsem_class":["LOW",""],'
    '"distsem_confidence":[0.912,null]',
    ',"distsem_class":["HIGH","",""],"distsem_confidence":[0.5,null,null]',
    ',"distsem_tokens":["x"],"distsem_starts":[0],"distsem_class":[""],"distsem_confidence":[null]',
).replace("] }", "]}")


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize(
    ("extension", "before", "after"),
    [
        ("conllu", CONLLU_IN, CONLLU_OUT),
        ("vrt", VERTICAL_IN, VERTICAL_OUT),
        ("jsonl", JSONL_IN, JSONL_OUT),
    ],
    ids=["conllu", "vrt", "jsonl"],
)
@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_the_same_format_gains_only_our_additions(
    run, extension, before, after, line_end, encoding
):
    saved, expected = (text.replace("\n", line_end).encode(encoding) for text in (before, after))
    assert run({f"a.{extension}": saved}, f"o.{extension}") == expected


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_vertical_text_keeps_its_encoding(run, encoding):
    assert run({"a.vrt": VERTICAL_IN.encode(encoding)}, "o.vrt") == VERTICAL_OUT.encode(encoding)


def test_a_docbin_gains_only_our_additions(run):
    doc = Doc(
        spacy.blank("xx").vocab, ["\n", "cold", "day"], heads=[1, 2, 2], deps=["a", "b", "ROOT"]
    )
    doc.spans["mine"] = [Span(doc, 1, 3, "MY_LABEL")]
    doc.cats, doc.user_data = {"NEWS": 1.0}, {"mine": (1, 2)}
    [after] = load_docs(
        run({"a.spacy": DocBin(docs=[doc], store_user_data=True).to_bytes()}, "o.spacy")
    )
    assert after.to_json() == doc.to_json()
    assert after.user_data == {
        "mine": (1, 2),
        ("._.", "distsem_class", 2, None): "LOW",
        ("._.", "distsem_confidence", 2, None): 0.912,
    }


@pytest.mark.parametrize("extension", FORMATS)
def test_annotating_again_replaces_our_additions(run, extension):
    first = run({"a.txt": TEXT}, f"first.{extension}")
    expected = run({"a.txt": TEXT}, f"expected.{extension}", weather(day="TIME"))
    assert run({f"b.{extension}": first}, f"o.{extension}", weather(day="TIME")) == expected


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("extension", FORMATS)
def test_a_mixed_corpus_keeps_its_annotation_and_metadata(run, tmp_path, extension):
    unnamed = CONLLU_IN.partition("comment\n")[2].rstrip()
    files = {"0.txt": "", "a.conllu": CONLLU_IN, "b.conllu": unnamed, "c.txt": "So cold."}
    run(files, f"o.{extension}")
    before = open_corpus([tmp_path / name for name in files]).read()
    after = open_corpus(tmp_path / f"o.{extension}").read()
    for layer in ("tokens", "lemmas", "pos", "tags"):
        assert getattr(after, layer).tolist() == getattr(before, layer).tolist()
    assert after.sentence_offsets.tolist() == before.sentence_offsets.tolist()
    described = {
        each.metadata["id"]: each.metadata.get("genre") for each in after.documents if each.text
    }
    assert described == {"x": "news", "b.conllu": None, "c.txt": None}


def test_an_expression_is_tagged_as_one_unit(run):
    classes = weather(**{"cold": "LOW", "cold feet": "FEAR"})
    files = {"a.txt": "cold feet, cold"}
    record = json.loads(run(files, "o.jsonl", classes, phrases=["cold feet"]))
    assert record["distsem_class"] == ["FEAR", "FEAR", "", "LOW"]
    assert record["distsem_phrase"] == ["cold feet", "cold feet", "", ""]
    [doc] = load_docs(run(files, "o.spacy", classes, phrases=["cold feet"]))
    assert doc.user_data["._.", "distsem_phrase", 5, None] == "cold feet"


def test_vertical_files_become_one(run):
    assert run({"a.vrt": "hot\tJJ", "b.vrt": "<text>\nx\tNN\n</text>"}, "o.vrt").decode() == (
        '<text id="a.vrt" file="a.vrt">\nhot\tJJ\tHIGH\t0.5\n</text>\n'
        "<text>\nx\tNN\t_\t_\n</text>\n"
    )
    with pytest.raises(DistsemError, match=r"a\.vrt has 2 and b\.vrt has 1"):
        run({"a.vrt": "hot\tJJ", "b.vrt": "cold"}, "other.vrt")


LONG = "".join(f"Day {number} was cold, not hot.\n\n" for number in range(40))


@pytest.mark.usefixtures("small_shards")
def test_a_long_text_is_one_text_in_compressed_output(run):
    output = gzip.decompress(run({"a.txt": LONG}, "o.vrt.gz")).decode()
    assert [output.count(text) for text in ("#vrt", "<text", "</text>", "LOW")] == [1, 1, 1, 40]


@pytest.mark.parametrize(
    ("files", "output", "message"),
    [
        ({"a.txt": LONG, "b.txt": LONG}, "o.csv", r"End the name with \.vrt"),
        ({"a.txt": "..."}, "o.vrt", "The corpus is empty"),
        ({"a.txt": LONG, "b.conllu": "1\tbroken"}, "o.jsonl", r"b\.conllu, line 1"),
        ({"a.txt": LONG}, "o.spacy", "spaCy cannot read over 62 tokens"),
    ],
)
@pytest.mark.usefixtures("small_shards")
def test_a_refusal_leaves_nothing_behind(run, tmp_path, monkeypatch, files, output, message):
    monkeypatch.setattr(docbin, "LONGEST_ARRAY", 1000)
    with pytest.raises(DistsemError, match=message):
        run(files, output)
    assert {path.name for path in tmp_path.iterdir()} == set(files)


def failing(error, word="30"):
    def on_batch(words):
        if word in words:
            raise error

    return weather(on_batch)


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("extension", ["vrt", "spacy"])
def test_an_interrupted_run_resumes(run, tmp_path, extension):
    expected = run({"a.txt": LONG}, f"expected.{extension}")
    with pytest.raises(KeyboardInterrupt):
        run({"a.txt": LONG}, f"o.{extension}", failing(KeyboardInterrupt))
    assert not (tmp_path / f"o.{extension}").exists()
    assert run({"a.txt": LONG}, f"o.{extension}", failing(AssertionError, "5")) == expected
    assert run.result.figures["resumed_shards"] == 15
    assert run.result.figures["tagged"] == 80
    assert not list(tmp_path.glob(".*"))


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG.replace("1", "2"), {}),
        (LONG, {"min_confidence": 0.6}),
        (LONG, {"classes": weather(a="B")}),
    ],
    ids=["text", "setting", "classes"],
)
def test_a_changed_run_starts_again(run, text, options):
    with pytest.raises(KeyboardInterrupt):
        run({"a.txt": LONG}, "o.vrt", failing(KeyboardInterrupt))
    run({"a.txt": text}, "o.vrt", **options)
    assert run.result.figures["resumed_shards"] == 0


@pytest.mark.usefixtures("small_shards")
def test_a_full_disk_spares_the_old_output_and_the_work(run, tmp_path):
    old = run({"a.txt": "It is cold."}, "o.vrt")
    with pytest.raises(DistsemError, match=r"The disk is full, so o\.vrt was not written"):
        run({"a.txt": LONG}, "o.vrt", failing(OSError(errno.ENOSPC, "No space left on device")))
    assert (tmp_path / "o.vrt").read_bytes() == old
    assert run({"a.txt": LONG}, "o.vrt", failing(AssertionError, "5")).count(b"LOW") == 40


KILLED = """
import os, runpy, signal, sys
from pathlib import Path
tests = runpy.run_path(sys.argv[1])
tests["reading"]._BATCH_CHARACTERS, tests["plain"].PIECE_CHARACTERS = 10, 60
classes = tests["weather"](lambda words: "30" in words and os.kill(os.getpid(), signal.SIGKILL))
tests["spacy_distsem"].annotate("a.txt", classes=classes, output="o.vrt")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.usefixtures("small_shards")
def test_a_killed_run_leaves_no_output_and_resumes(run, tmp_path):
    expected = run({"a.txt": LONG}, "expected.vrt")
    killed = subprocess.run([sys.executable, "-c", KILLED, __file__], cwd=tmp_path, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert not (tmp_path / "o.vrt").exists()
    assert run({"a.txt": LONG}, "o.vrt") == expected
    assert run.result.figures["resumed_shards"] == 15
    assert not list(tmp_path.glob(".*"))


@pytest.mark.usefixtures("small_shards")
def test_local_workers_write_the_same_bytes(run):
    files = {"a.txt": LONG, "b.conllu": CONLLU_IN}
    assert run(files, "two.spacy", processes=2) == run(files, "one.spacy", processes=1)


@pytest.mark.usefixtures("small_shards")
def test_a_dask_cluster_writes_the_same_bytes_though_a_worker_dies(run, tmp_path, dask_cluster):
    died = str(tmp_path / "died")

    def die_once(words):
        if "20" in words and not Path(died).exists():
            Path(died).write_text(str(os.getpid()))
            os._exit(1)

    with dask_cluster(n_workers=2) as cluster:
        address = cluster.scheduler_address
        output = run({"a.txt": LONG}, "dask.conllu", weather(die_once), scheduler=address)
        with pytest.raises(DistsemError, match=r"^b\.conllu, line 1"):
            run({"b.conllu": "1\tbroken"}, "bad.conllu", scheduler=address)
    assert int(Path(died).read_text()) != os.getpid()
    assert output == run({"a.txt": LONG}, "local.conllu")


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("source", ["a.txt", "one.spacy"])
def test_a_folder_gets_a_docbin_for_each_shard(run, tmp_path, monkeypatch, source):
    monkeypatch.setattr(docbin, "PIECE_TOKENS", 20)
    whole = load_docs(run({"a.txt": LONG}, "one.spacy"))
    spacy_distsem.annotate(tmp_path / source, classes=weather(), output=tmp_path / "tagged")
    files = sorted((tmp_path / "tagged").glob("*.spacy"))
    docs = [doc for file in files for doc in load_docs(file.read_bytes())]
    assert len(files) > 5
    assert [(doc.text, doc.user_data) for doc in docs] == [
        (doc.text, doc.user_data) for doc in whole
    ]
    examples = spacy.training.Corpus(tmp_path / "tagged")(spacy.blank("en"))
    assert sorted(example.text for example in examples) == sorted(doc.text for doc in whole)
