import pandas as pd
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.sources import corpus_files


@pytest.fixture
def folder(tmp_path):
    def make(*names, **contents):
        root = tmp_path / "My Documents"
        for name in names:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(contents.get(name.partition(".")[0], b"A cold day."))
        return root

    return make


def names(*paths, metadata=None):
    return [file.name for file in corpus_files(paths, metadata)[0]]


def test_files_come_once_and_in_order(folder):
    root = folder("b.txt", "a/z.txt", "a/y", ".DS_Store", "~$b.docx", "Thumbs.db")
    (root / "a" / "loop").symlink_to(root)
    assert names(root) == ["a/y", "a/z.txt", "b.txt"]
    assert names(root / "b.txt", root) == ["b.txt", "a/y", "a/z.txt"]
    assert corpus_files([root])[1] == []


def test_stray_files_are_left_out_and_named(folder):
    strays = ["README.md", "LICENSE", "meta.csv", "list.txt", "cover.jpg", "clean.R", "a.pdf"]
    root = folder("a.txt", "licence_to_kill.txt", *strays, list=b"file\tyear\na.txt\t1990\n")
    files, [doubt] = corpus_files([root])
    assert [file.name for file in files] == ["a.txt", "licence_to_kill.txt"]
    assert all(f"{name} (" in doubt for name in strays)


def test_a_file_that_is_named_is_read(folder):
    assert names(folder("README.md") / "README.md") == ["README.md"]


def test_our_own_outputs_do_not_join_the_corpus(folder):
    root = folder("a.txt", "out/t.vrt", "out/t.vrt.result.json", "c/distsem.json", "c/notes.txt")
    assert names(root) == ["a.txt"]
    assert names(root / "out") == ["t.vrt"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.docx", b"PK\3\4", "b.docx is a formatted document: save it as plain text"),
        ("b.txt", b"%PDF-1.4 words", "b.txt is a PDF"),
        ("b.txt", b"{\\rtf1 words}", "b.txt is a formatted document"),
        ("b.txt", b"<!DOCTYPE html><p>Words</p>", "b.txt is a web page"),
        ("b.tar.gz", b"", "b.tar.gz is an archive: unpack it"),
        ("b.dat", bytes(range(256)), "b.dat is not text"),
        ("b.json", b'[\n{"text": "a"}\n]', "b.json is JSON, but not JSON Lines"),
    ],
)
def test_text_that_cannot_be_read_stops_the_run(folder, name, content, message):
    with pytest.raises(DistsemError, match=message):
        corpus_files([folder("a.txt", name, b=content)])


def test_missing_and_empty(folder, tmp_path):
    with pytest.raises(DistsemError, match="there are no files"):
        corpus_files([tmp_path])
    with pytest.raises(DistsemError, match="There is no file or folder"):
        corpus_files(["Some text that was given in place of a path. " * 20])
    root = folder("hits.csv")
    with pytest.raises(DistsemError, match=r"only hits\.csv \(a table\)"):
        corpus_files([root])
    (root / "gone.txt").symlink_to(root / "nowhere")
    with pytest.raises(DistsemError, match=r"gone\.txt cannot be read"):
        corpus_files([root])


def test_metadata_finds_files_however_they_are_named(folder):
    root = folder("x/a.txt", "y/a.txt", "Café.txt", "d.txt.gz", "table.txt")
    table = "Filename;year\nC:\\texts\\y\\a.txt;2\nx/a.txt;1\ncafe\u0301; 3 \nd.txt;4\nextra;5\n"
    (root / "table.txt").write_text(table, encoding="utf-8")
    files, doubts = corpus_files([root], root / "table.txt")
    years = {file.name: file.metadata["year"] for file in files}
    assert years == {"x/a.txt": "1", "y/a.txt": "2", "Café.txt": "3", "d.txt.gz": "4"}
    assert doubts == []


@pytest.mark.parametrize(
    ("listed", "message"), [(["b.txt", "c.txt"], "no row for a.txt"), (["a.txt"] * 2, "2 and 3")]
)
def test_metadata_must_have_one_row_for_each_file(folder, listed, message):
    with pytest.raises(DistsemError, match=message):
        corpus_files([folder("a.txt")], pd.DataFrame({"file": listed, "year": [1, 2]}))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("kant/notes.txt", "no row for mill/notes.txt"),
        ("C:\\texts\\kant\\notes.txt", "no row for mill/notes.txt"),
        ("notes", "line 2 fits both kant/notes.txt and mill/notes.txt"),
    ],
)
def test_a_row_does_not_describe_a_namesake(folder, row, message):
    root = folder("kant/notes.txt", "mill/notes.txt")
    with pytest.raises(DistsemError, match=message):
        corpus_files([root], pd.DataFrame({"file": [row], "author": ["Kant"]}))


def test_a_row_for_another_folder_does_not_fit(folder):
    table = pd.DataFrame({"file": ["kant/notes.txt"], "author": ["Kant"]})
    with pytest.raises(DistsemError, match="no row for notes"):
        corpus_files([folder("mill/notes.txt") / "mill"], table)


def test_namesakes_keep_their_own_values_as_typed(folder):
    paths = [f"{number:03}/a.txt" for number in range(300)]
    states = ["MA", "Ma", "ma."] * 100
    table = pd.DataFrame({"file": [f"old/{path}" for path in paths], "state": states})
    assert [file.metadata["state"] for file in corpus_files([folder(*paths)], table)[0]] == states
