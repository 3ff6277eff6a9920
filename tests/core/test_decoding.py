import pytest

from spacy_distsem import extract
from spacy_distsem.core.decoding import read_text
from spacy_distsem.core.errors import DistsemError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["word\r\ncafé\r\n", "ÉTÉ;Maß€", "plain", "“naïve” – so"])
def test_the_encodings_that_users_save_in(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize("text", ["∀x ∃y ⊃ ¬ §§§ ***", "ˈðɪs ɪz ə ˈtɛst", "холодный день", ""])
def test_unusual_utf8_is_still_utf8(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode())
    assert read_text(tmp_path / "file") == text


def test_other_encodings_are_named_by_the_user(tmp_path):
    (tmp_path / "file").write_bytes("холодный".encode("cp1251"))
    assert read_text(tmp_path / "file", "cp1251") == "холодный"
    with pytest.raises(DistsemError, match="not valid utf-8"):
        read_text(tmp_path / "file", "utf-8")
    with pytest.raises(DistsemError, match="Unknown encoding"):
        read_text(tmp_path / "file", "cyrilic")


def test_binary_data_is_refused(tmp_path):
    (tmp_path / "file").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0")
    with pytest.raises(DistsemError, match="is not text"):
        read_text(tmp_path / "file")


@pytest.mark.parametrize(
    "data",
    [
        "word\nхолодный".encode("cp1251"),
        "これはペンです".encode("shift-jis"),
        "μια κρύα μέρα".encode("cp1253"),
    ],
)
def test_other_encodings_are_not_taken_for_windows_1252(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(DistsemError, match="--encoding"):
        read_text(tmp_path / "file")


def test_a_guess_that_may_be_wrong_is_a_doubt(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("a naïve idea".encode("mac-roman"))
    [doubt] = extract(path, query='"idea"').doubts
    assert "'na•ve'" in doubt and "--encoding" in doubt
    assert not extract(path, query='"idea"', encoding="mac-roman").doubts
