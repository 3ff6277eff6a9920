import json

import numpy as np
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import atomic_file, atomic_folder
from spacy_distsem.core.storage import MANIFEST, Bundle


@pytest.fixture
def bundle():
    inner = Bundle("space", {"words": ["naïve"]}, {"vectors": np.float32([[1, 2]])})
    return Bundle("classes", {"k": 3}, {"ids": np.arange(4)}, {"space": inner})


def assert_whole(bundle):
    assert bundle.meta == {"k": 3}
    assert bundle.arrays["ids"].tolist() == [0, 1, 2, 3]
    assert bundle.parts["space"].meta == {"words": ["naïve"]}
    assert bundle.parts["space"].arrays["vectors"].tolist() == [[1, 2]]


def test_round_trips(bundle, tmp_path):
    bundle.save(tmp_path / "new" / "saved")
    assert_whole(Bundle.load(tmp_path / "new" / "saved", "classes"))
    assert_whole(Bundle.from_bytes(bundle.to_bytes(), "classes"))


def test_wrong_kind_later_version_and_damage_are_named(bundle, tmp_path):
    folder = tmp_path / "saved"
    bundle.save(folder)
    with pytest.raises(DistsemError, match="saved classes folder, where a space folder"):
        Bundle.load(folder, "space")
    (folder / "ids.npy").write_bytes(b"")
    with pytest.raises(DistsemError, match="damaged"):
        Bundle.load(folder, "classes")
    (folder / MANIFEST).write_text(json.dumps({"format_version": 99}))
    with pytest.raises(DistsemError, match="Upgrade"):
        Bundle.load(folder, "classes")


def test_a_pickle_is_never_loaded(bundle, tmp_path):
    bundle.save(tmp_path / "saved")
    np.save(tmp_path / "saved" / "ids.npy", np.array([{}], object))
    with pytest.raises(DistsemError, match="damaged"):
        Bundle.load(tmp_path / "saved", "classes")


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    target = tmp_path / "table.csv"
    target.write_text("old")
    with pytest.raises(OSError, match="full"), atomic_file(target) as partial:
        partial.write_text("half")
        raise OSError("disk full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("table.csv", "old")]


def test_a_failed_folder_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "out") as folder:
        (folder / "half.npy").touch()
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_rewriting_drops_our_files_and_keeps_the_users(bundle, tmp_path):
    folder = tmp_path / "saved"
    bundle.save(folder)
    (folder / "notes.txt").write_text("mine")
    Bundle("classes").save(folder)
    assert not (folder / "ids.npy").exists()
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_folder_of_the_users_is_never_replaced(bundle, tmp_path):
    (tmp_path / "thesis.docx").write_text("mine")
    with pytest.raises(DistsemError, match="did not write"):
        bundle.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]


def test_rewriting_keeps_the_users_files_in_our_subfolders(bundle, tmp_path):
    bundle.save(tmp_path)
    (tmp_path / "space" / "notes").mkdir()
    (tmp_path / "space" / "notes" / "a.txt").write_text("mine")
    Bundle("classes").save(tmp_path)
    assert (tmp_path / "space" / "notes" / "a.txt").read_text() == "mine"
    assert not (tmp_path / "space" / "vectors.npy").exists()


def test_rewriting_keeps_each_edited_table(tmp_path):
    table = tmp_path / "classes.csv"
    for edit in ("first", None, "second", None):
        with atomic_folder(tmp_path) as folder:
            (folder / table.name).write_text("ours")
        if edit:
            table.write_text(edit)
    assert [path.read_text() for path in sorted(tmp_path.glob("*.csv"))] == [
        "ours",
        "first",
        "second",
    ]
