import csv
import io

import pandas as pd
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.concordance import Concordance, read_concordance
from spacy_distsem.tables.reading import is_table, read_table
from spacy_distsem.tables.writing import write_table

HITS = [
    ('"Such a very', "blasé", "reply; we left."),
    ("- we crossed a", "narrow", "bridge, then a field."),
    ("not one single", "word", 'of it was "true"'),
    ("they kept to the", "left", "bank of the river."),
]
EXPECTED = Concordance(*map(list, zip(*HITS, strict=True)))


def tabs(row, header=None, end="\n"):
    lines = [row.format(*hit, n=n) for n, hit in enumerate(HITS, 1)]
    return "".join(line + end for line in [header, *lines] if line).encode()


def quoted(rows, encoding="utf-8", **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue().encode(encoding)


SKETCH = [["Reference", "Left", "KWIC", "Right"]]
SKETCH += [["d", f"</s><s> {left}", node, f"{right} </s>"] for left, node, right in HITS]
PREAMBLE = [["corpus", "x"], ["subcorpus", "-"], ["concordance size", "4"], ["query", "word"]]
EXCEL = [["Nr", "Left", "Node", "Right"], *(["01", *hit] for hit in HITS)]
CQPWEB = "Number of hit\tText ID\tContext before\tQuery item\tContext after"
LAYOUTS = {
    "antconc4.txt": tabs("a.txt\t{} \t{} \t{}", "File\tLeft Context\tHit\tRight Context"),
    "antconc4_bare.txt": tabs("a.txt\t{} \t{} \t{}"),
    "antconc3.txt": tabs("{n}\t{} \t{} {}\ta.txt", end="\r\n"),
    "cqpweb.txt": tabs("{n}\t007\t{}\t{}\t{}", CQPWEB),
    "cqpweb_bare.txt": tabs("{n}\t007\t{}\t{}\t{}\tfiction"),
    "cqpweb_prose.txt": tabs("{n}\tA1\t{}\t{}\t{}", "Your query, in full, had 4 hits.\nUser: x\n"),
    "cqpweb_line.txt": tabs("{n}\tA1\t{} <<< {} >>> {}", "Number of hit\tID\tConcordance line"),
    "cqpweb_line_bare.txt": tabs("{n}\tA1\t{} <<< {} >>> {}"),
    "bncweb.txt": tabs("{n}\t{}\t{}\t{}", "Hit\tLeft context\tQuery item\tRight context"),
    "lancsbox.txt": tabs("{} \t{} \t{} "),
    "sketch.csv": quoted(PREAMBLE + SKETCH, "utf-8-sig", quoting=csv.QUOTE_ALL),
    "sketch_resaved.csv": quoted([[*row, "", ""] for row in PREAMBLE] + SKETCH),
    "sketch_coded.csv": quoted([row[0], "code", *row[1:]] for row in SKETCH),
    "quanteda.csv": quoted([["", "pre", "keyword", "post"], *([1, *hit] for hit in HITS)]),
    "excel.csv": quoted(EXCEL, "cp1252", delimiter=";"),
    "excel_unicode.txt": quoted(EXCEL, "utf-16", delimiter="\t"),
    "r_table.txt": b'"Left.Context"\t"node"\t"Right.Context"\n'
    + "".join(
        "\t".join('"' + cell.replace('"', '\\"') + '"' for cell in (str(n), *hit)) + "\n"
        for n, hit in enumerate(HITS, 1)
    ).encode(),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_hits_before_and_after_tagging(name, tmp_path):
    path = tmp_path / name
    path.write_bytes(LAYOUTS[name])
    assert is_table(path)
    table = read_table(path)
    assert read_concordance(table) == EXPECTED
    classes = ["a, b", 'the "c"', "-ish", "δ"]
    for suffix in {path.suffix, ".csv", ".tsv", ".xlsx"}:
        source = table
        for round_ in ("first", "second"):
            write_table(source, {"distsem_class": classes}, tmp_path / f"{round_}{suffix}")
            source = read_table(tmp_path / f"{round_}{suffix}")
            assert read_concordance(source) == EXPECTED
            assert source.columns == [*table.columns, "distsem_class"]
            assert source.values("distsem_class") == classes


def hits(options=None, **columns):
    return read_concordance(read_table(pd.DataFrame(columns)), **(options or {}))


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ('"odd,', ('a "', "odd", ", b")),
        ("(odd).", ("a (", "odd", "). b")),
        ("U.S.", ("a", "U.S.", "b")),
        ("'s", ("a", "'s", "b")),
        ("word(s)", ("a", "word(s)", "b")),
        ("C++", ("a", "C++", "b")),
        ("?", ("a", "?", "b")),
        ("'-ish", ("a", "-ish", "b")),
        ("<i>R&amp;D</i>", ("a", "R&D", "b")),
        (" cafe\u0301\u00a0", ("a", "café", "b")),
    ],
)
def test_a_node_is_freed_of_what_is_not_the_word(typed, parts):
    found = hits(left=["a"], node=[typed], right=["b"])
    assert (*found.left, *found.node, *found.right) == parts


def test_tags_on_words_become_parts_of_speech():
    found = hits(left=["a_AT0"], node=["dim_AJ0"], right=["lamp_NN1 ._PUN"])
    assert found == Concordance(["a"], ["dim"], ["lamp ."], ["AJ0"])
    assert hits(node=["dim"], **{"Tagged query item": ["dim_JJ"]}).pos == ["JJ"]
    assert hits(node=["and/OR", "red_tape"]).node == ["and/OR", "red_tape"]


def test_lone_words_keep_the_users_part_of_speech():
    assert hits(Word=["run"], POS=["noun"]) == Concordance([""], ["run"], [""], ["noun"])


def test_a_match_column_gives_the_word_its_context():
    found = hits(match=["Quite an old bold hat", "a rather dimmer lamp"], adjective=["old", "dim"])
    assert found == Concordance(
        ["Quite an", "a rather"], ["old", "dim"], ["bold hat", "lamp"], ["ADJ", "ADJ"]
    )


def test_a_sentence_is_context_even_without_the_exact_word():
    assert hits(word=["go"], sentence=["She left."]).left == ["She left."]


def test_named_columns_win():
    options = {"word_column": "head", "left_column": "earlier"}
    found = hits(options, earlier=["x"], left=["y"], node=["a dim lamp"], head=["dim"], right=["z"])
    assert found == Concordance(["x a"], ["dim"], ["lamp z"])


def test_a_node_that_shares_its_cell_may_be_longer():
    found = hits({"node_words": 2}, left=["some"], **{"node and right": ["red tape to cut"]})
    assert (found.node, found.right) == (["red tape"], ["to cut"])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"noun": ["a"], "verb": ["b"]}, "'noun' and 'verb'.*--word-column"),
        ({"x": ["a"], "y": ["b"]}, "'x', 'y'.*--word-column"),
        ({"n": [1, 2], "Concordance line": ["a <<< b >>>", "c"]}, "line 3: no node is marked"),
    ],
)
def test_an_unclear_table_gets_a_message(columns, message):
    with pytest.raises(DistsemError, match=message):
        hits(**columns)


def test_take():
    both = Concordance(["a", "b"], ["c", "d"], ["e", "f"], pos=["X", "Y"])
    assert both.take([1]) == Concordance(["b"], ["d"], ["f"], pos=["Y"])
