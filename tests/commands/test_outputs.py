"""An output replaces only an unedited earlier output of the same command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from spacy_distsem import (
    DistsemError,
    Document,
    annotate,
    cluster,
    extract,
    load_classes,
    load_space,
    senses,
)
from spacy_distsem.core.outputs import atomic_file, guarded

WORDS = "red green blue yellow happy sad angry glad".split()
COMMANDS = {
    "hits.csv": ["extract", "text.txt", "--query", '"very" @[]', "-o"],
    "tagged.xlsx": ["annotate", "words.csv", "--k", "2", "-o"],
    "near.svg": ["neighbors", "cold", "--plot"],
    "near.json": ["neighbors", "cold", "-o"],
    "page.html": ["report", "words.csv", "-o"],
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("It is very cold.")
    pd.DataFrame({"word": WORDS}).to_csv("words.csv", index=False)


def find(output):
    return extract([Document("a", "It is very cold.")], query='"very" @[]', output=output)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_kind_of_file_is_guarded_by_its_content(distsem, name, tmp_path, monkeypatch):
    Path(name).write_text('{"mine": 1}')
    assert "already exists" in distsem(*COMMANDS[name], name).err
    Path(name).unlink()
    assert distsem(*COMMANDS[name], name).code == 0

    # A copy has new dates, and that must make no difference.
    copy = tmp_path.with_name(f"{tmp_path.name}_copy")
    monkeypatch.chdir(shutil.copytree(tmp_path, copy, copy_function=shutil.copyfile))
    assert distsem(*COMMANDS[name], name).code == 0
    ours = Path(name).read_bytes()
    edited = ours.replace(b"cold", b"cool") if name.endswith("json") else ours + b" "
    Path(name).write_bytes(edited)
    assert "changes would be lost" in distsem(*COMMANDS[name], name).err
    assert Path(name).read_bytes() == edited


def test_an_output_without_a_hash_is_never_replaced():
    find("hits.csv")
    record = json.loads(Path("hits.csv.result.json").read_text())
    del record["hashes"]
    Path("hits.csv.result.json").write_text(json.dumps(record))
    with pytest.raises(DistsemError, match="no record shows"):
        find("hits.csv")


def test_an_edit_made_during_the_run_is_safe():
    find("hits.csv")
    with guarded("extract") as outputs:
        outputs.claim("hits.csv")
        with atomic_file("hits.csv") as draft:
            draft.write_text("new hits")
        Path("hits.csv").write_text("coded meanwhile")
        with pytest.raises(DistsemError, match="changes would be lost"):
            outputs.commit()
    assert Path("hits.csv").read_text() == "coded meanwhile"


def test_another_commands_output_is_refused(distsem):
    find("hits.csv")
    assert "`distsem extract` wrote it" in distsem("annotate", "words.csv", "-o", "hits.csv").err
    cluster("words.csv", k=2, output="classes")
    for command in ("train", "text.txt", "-o"), ("phrases", "text.txt", "-o", "p.csv", "--vectors"):
        assert "`distsem cluster` wrote it" in distsem(*command, "classes").err
    with pytest.raises(DistsemError, match="other saved work"):
        load_space("en").save("classes")


def test_a_table_keeps_the_classes_that_tagged_it():
    annotate("words.csv", k=2, output="tagged.csv")
    before = Path("tagged_classes/classes.csv").read_bytes()
    other = annotate("words.csv", k=3, output="tagged.xlsx")
    assert other.outputs == ["tagged.xlsx", "tagged_xlsx_classes"]
    assert Path("tagged_classes/classes.csv").read_bytes() == before
    assert annotate("words.csv", k=2, output="tagged.csv").outputs[1] == "tagged_classes"


@pytest.mark.parametrize("has_hashes", [True, False])
def test_edits_in_a_folder_get_another_name(has_hashes):
    cluster("words.csv", k=2, output="classes")
    if not has_hashes:
        ledger = Path("classes/.distsem-files")
        ledger.write_text(json.dumps(list(json.loads(ledger.read_text()))))
    table = Path("classes/classes.csv")
    table.write_bytes(edited := table.read_bytes() + b"\n")
    result = cluster("words.csv", k=2, output="classes")
    assert [path.read_bytes() for path in Path("classes").rglob("*edited*")] == [edited]
    assert "classes.edited-1.csv" in result.summary[-1]


def test_a_failed_run_writes_none_of_its_outputs(monkeypatch):
    def fail(*_):
        raise OSError("disk full")

    monkeypatch.setattr("spacy_distsem.tables.writing.write_table", fail)
    with pytest.raises(OSError, match="full"):
        annotate("words.csv", k=2, output="new/tagged.csv")
    assert sorted(path.name for path in Path().iterdir()) == ["text.txt", "words.csv"]


HOLDING = """
from spacy_distsem.core.outputs import atomic_file, guarded
with guarded("extract"), atomic_file("hits.csv") as draft:
    draft.write_text("half")
    print(flush=True)
    input()
"""


def test_a_second_run_is_refused_and_a_killed_one_is_cleared_away():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDING], **pipes) as first:
        first.stdout.readline()
        with pytest.raises(DistsemError, match="Another run"):
            find("hits.csv")
        first.kill()
    assert list(Path().glob(".*"))
    find("hits.csv")
    assert not list(Path().glob(".*"))


def test_a_result_is_a_table_if_its_name_says_so(distsem):
    distsem("neighbors", "cold", "-n", "3", "-o", "near.csv")
    assert pd.read_csv("near.csv")["rank"].tolist() == [1, 2, 3]


class TestCorrections:
    @pytest.fixture(autouse=True)
    def corrected(self, inputs):
        annotate("words.csv", k=2, output="tagged.csv")
        table = pd.read_csv("tagged.csv")
        table.loc[0, "distsem_class"] = "mine"
        table[::-1].to_csv("sorted.csv", index=False)

    def test_they_are_kept_whatever_classes_tag_the_table_again(self):
        annotate("sorted.csv", k=3, output="again.csv")
        last = annotate("again.csv", k=4).value.set_index("word")
        assert last.index[last["distsem_evidence"] == "your correction"].tolist() == ["red"]
        assert last.loc["red", "distsem_class"] == "mine"

    def test_without_the_record_their_lines_are_named(self):
        Path("tagged.csv.result.json").unlink()
        with pytest.raises(DistsemError, match=r"would change in 1 row \(line 9\)"):
            annotate("sorted.csv", classes="tagged_classes")

    def test_an_older_copy_has_no_corrections(self):
        Path("copy.csv").write_bytes(Path("tagged.csv").read_bytes())
        annotate("words.csv", k=3, output="tagged.csv")
        assert annotate("copy.csv", k=4).figures["kept"] == 0
        assert annotate("sorted.csv", k=4).figures["kept"] == 1

    def test_nor_has_a_second_table_under_the_first(self):
        other = pd.DataFrame({"word": ["dog", "cat", "rice", "soup"]})
        annotate(other, k=2, output="other.csv")
        pd.concat(map(pd.read_csv, ["sorted.csv", "other.csv"])).to_csv("both.csv", index=False)
        assert annotate("both.csv", k=3).figures["kept"] == 1

    @pytest.mark.parametrize("typed", ["mine", ""])
    def test_a_frame_keeps_them_too(self, typed):
        frame = annotate(pd.read_csv("words.csv"), k=2).value
        frame.loc[2, "distsem_class"] = typed
        again = annotate(frame, k=3)
        assert (again.figures["kept"], again.value["distsem_class"][2]) == (1, typed)

    def test_one_that_contradicts_a_label_is_refused(self):
        words = pd.read_csv("words.csv").assign(label=["x", *[""] * 7])
        frame = annotate(words, k=2, label_column="label").value
        frame.loc[0, "distsem_class"] = "y"
        with pytest.raises(DistsemError, match="Change the labels"):
            annotate(frame, k=2, label_column="label")

    def test_a_corrected_sense_is_refused(self):
        lines = pd.DataFrame({"left": ["a big", "a river", "my"], "node": "bank", "right": "here"})
        frame = senses(senses(lines).value).value
        frame.loc[1, "distsem_sense"] = "shore"
        with pytest.raises(DistsemError, match="distsem_sense would change in 1 row"):
            senses(frame)


def test_the_working_folder_is_no_output(monkeypatch):
    cluster("words.csv", k=2, output="mine")
    monkeypatch.chdir("mine")
    with pytest.raises(DistsemError, match="the folder that you are in"):
        cluster("../words.csv", k=3, output=".")
    assert Path("classes.csv").exists()


def test_a_folder_that_took_a_companions_name_is_kept():
    annotate("words.csv", k=2, output="tagged.csv")
    shutil.rmtree("tagged_classes")
    cluster("words.csv", k=4, output="tagged_classes")
    annotate("words.csv", k=2, output="tagged.csv")
    assert len(load_classes("tagged_classes").labels) == 4
