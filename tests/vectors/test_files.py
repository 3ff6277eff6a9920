import gzip
import io
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.vectors.files import read_vectors, write_vectors
from spacy_distsem.vectors.loading import load_space
from spacy_distsem.vectors.space import Space

KEY = st.text(
    st.characters(codec="utf-8", min_codepoint=33, exclude_characters="\ufeff"), min_size=1
)
REPEATABLE = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@st.composite
def spaces(draw, keys=KEY):
    words = draw(st.lists(keys, min_size=1, max_size=5, unique=True))
    values = st.floats(width=32, allow_nan=False, allow_infinity=False)
    return Space(words, draw(arrays("f4", (len(words), draw(st.integers(2, 5))), elements=values)))


def read(content):
    return read_vectors(io.BytesIO(content.encode() if isinstance(content, str) else content), "v")


def assert_same(found, space):
    assert found.words == space.words
    np.testing.assert_array_equal(found.vectors, space.vectors)


@REPEATABLE
@given(spaces(), st.booleans())
def test_what_is_written_reads_back_exactly(tmp_path_factory, space, binary):
    path = tmp_path_factory.getbasetemp() / "round_trip"
    write_vectors(space, path, binary=binary)
    assert_same(read(path.read_bytes()), space)


@REPEATABLE
@given(
    spaces(KEY | st.builds("{} tape".format, KEY)),
    st.sampled_from([" ", "\t", "  "]),
    st.sampled_from(["\n", "\r\n", " \n", "\n\n"]),
    st.sampled_from(["", "\ufeff"]),
    st.booleans(),
)
def test_the_layout_of_a_text_file_does_not_matter(space, gap, end, mark, has_header):
    rows = zip(space.words, space.vectors.tolist(), strict=True)
    lines = [f"{len(space)} {space.dim}"] * has_header
    lines += [gap.join([word, *map(repr, vector)]) for word, vector in rows]
    assert_same(read(mark + end.join(lines) + end), space)


@REPEATABLE
@given(
    st.sampled_from([b"", b"2 2\n", b"a 1 2\n"]),
    st.binary() | st.text("a1.e- \t\r\n").map(str.encode),
)
def test_any_bytes_give_finite_vectors_or_a_message(start, rest):
    try:
        space = read(start + rest)
    except DistsemError as error:
        assert str(error).startswith("v")
    else:
        assert np.isfinite(space.vectors).all()


def test_keys_may_hold_spaces_and_numbers():
    keys = ["route 66", "red tape", "a\u00a0b", ". . .", "1984", "web 2.0", "nan", "#", "\x85"]
    space = read("".join(f"{key} 0.25 {row}.125\n" for row, key in enumerate(keys)))
    assert space.words == keys
    assert space["red_tape"].tolist() == [0.25, 1.125]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3 3\na 1 2 3\nb 1 2\nc 1 2 3\n", "line 3 has 2 numbers"),
        ("2 3\na 1 2\nb 1 2 3\n", "line 2 has 2 numbers"),
        ("2 3\na 1 2\nçé 1 2 3\n", "line 2 has 2 numbers"),
        ("a 1 2\nb 1 2 3\nc 1 2 3\n", "line 1 has 2 numbers"),
        ("a 1 2 3\nb 4\nc 1 2 3\n", "line 2 has 1 number"),
        ("a 1 2 3\nred tape 1 2\nc 1 2 3\n", "line 2 has 'tape'"),
        ("a .1 .2\nb .1 .2 .3\nc .1 .2\n", "line 2 has more than the 2"),
        ("2 2\na 0.1 0.25 0.3\nb 0.4 0.5 0.6\n", "line 2 has more than the 2"),
        ("a 1 2\n\nb nan 2\n", "line 3: the vector of 'b' holds nan"),
        ("a 1 2\nb 1e99 2\n", "line 2: the vector of 'b' holds nan or infinity"),
        ("2 2\na 0,1 0,2\nb 0,3 0,4\n", "line 2 has '0,1'"),
        ("a 1 2\na 3 4\nb nan 6\n", "line 3: the vector of 'b' holds nan"),
        (b"a 1 2\ncaf\xe9 3 4\n", "line 2: .* not in UTF-8"),
        ("3 2\na 1 2\nb 3 4\n", "line 1: the header promises 3 words, but the file has 2"),
        ("1 2\na 1 2\nb 3 4\n", "line 1: the header promises 1"),
        (b"a 1 2\nna\xefve 3 4\n", "line 2: .* not in UTF-8"),
        (b"2 2\na " + bytes(8) + b"\nb \0\0", "breaks off in entry 2"),
        ("a 1 2\n".encode("utf-16"), "UTF-16"),
        ("It was a dark night.\n", "not a vector file"),
        ("", "not a vector file"),
    ],
)
def test_a_fault_is_named_with_its_line(content, message):
    with pytest.raises(DistsemError, match=message):
        read(content)


@pytest.mark.parametrize("binary", [False, True])
def test_files_pass_to_and_from_gensim(tmp_path, binary):
    from gensim.models import KeyedVectors

    vectors = np.random.default_rng(0).normal(size=(3, 7)).astype("f4")
    write_vectors(Space(["red tape", "naïve", "b"], vectors), tmp_path / "ours", binary=binary)
    keyed = KeyedVectors.load_word2vec_format(str(tmp_path / "ours"), binary=binary)
    keyed.save_word2vec_format(str(tmp_path / "theirs.gz"), binary=binary)
    back = load_space(tmp_path / "theirs.gz")
    assert_same(back, Space(["red_tape", "naïve", "b"], vectors))
    assert "red tape" in back


def test_keys_that_would_collide_are_not_written(tmp_path):
    with pytest.raises(DistsemError, match="'a_b'"):
        write_vectors(Space(["a b", "a_b"], np.eye(2, dtype="f4")), tmp_path / "v.vec")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("w2v.model", pickle.dumps({"a": 1}), "is a pickle"),
        ("glove.zip", b"PK\3\4....", "zip archive"),
        ("cut.vec.gz", gzip.compress(b"a 1 2\n" * 50)[:-12], "cannot be unpacked"),
    ],
    ids=["pickle", "zip", "cut"],
)
def test_other_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DistsemError, match=message):
        load_space(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        '"V1" "V2" "V3"\n"cat" 0.1 0.2 0.3\n"red tape" 0.5 0.4 0.9\n',
        '"cat" 0.1 0.2 0.3\n"red tape" 0.5 0.4 0.9\n',
        "\t0\t1\t2\ncat\t0.1\t0.2\t0.3\nred tape\t0.5\t0.4\t0.9\n",
        "word\t0\t1\t2\ncat\t0.1\t0.2\t0.3\nred tape\t0.5\t0.4\t0.9\n",
        "2 3\rcat 0.1 0.2 0.3\rred tape 0.5 0.4 0.9\r",
    ],
)
def test_a_matrix_as_r_pandas_or_excel_saves_it(content):
    space = read(content)
    assert space.words == ["cat", "red tape"]
    np.testing.assert_allclose(space.vectors, [[0.1, 0.2, 0.3], [0.5, 0.4, 0.9]], rtol=1e-6)


def test_a_first_dimension_is_not_taken_for_the_words():
    with pytest.raises(DistsemError, match="no words"):
        read("0.1\t0.2\t0.3\n-0.3\t0.5\t0.1\n")


@pytest.mark.parametrize("layout", ["glove", "text", "binary"])
def test_repeated_and_cut_keys_are_skipped_and_counted(layout):
    cut = [("ж" * 50).encode()[:97], b"x" * 97 + b"\xe2", b"caf\xc3"]
    keys = [b"a", cut[0], b"b", b"a", *cut[1:], b"c"]
    vectors = np.arange(14, dtype="<f4").reshape(7, 2)
    values = [v.tobytes() if layout == "binary" else b"%.1f %.1f" % tuple(v) for v in vectors]
    rows = b"".join(b"%b %b\n" % row for row in zip(keys, values, strict=True))
    space = read(rows if layout == "glove" else b"7 2\n" + rows)
    assert_same(space, Space(["a", "b", "c"], vectors[[0, 2, 6]]))
    repeated, broken = space.meta["skipped"]
    assert repeated.startswith("Skipped 1 row of v whose word already has a vector: 'a' in")
    assert broken.startswith("Skipped 3 rows of v whose word breaks off")


@pytest.mark.parametrize(
    "keys",
    [
        "dog_NOUN New::York_PROPN book_VERB book_NOUN",
        "dog|NOUN New_York|GPE book|VERB book|NOUN",
        "dog/NN new_york/NP0 book/VB book/NN",
        "dog-n new-york-n book-v book-n",
    ],
)
def test_keys_that_end_in_a_part_of_speech_answer_to_the_bare_word(tmp_path, keys):
    keys = keys.split()
    write_vectors(Space(keys, np.eye(4, dtype="f4")), tmp_path / "tagged.vec")
    space = load_space(tmp_path / "tagged.vec")
    assert space.rows(["Dog", "New York", "book", keys[3], "cat"]).tolist() == [0, 1, 2, 3, -1]
    assert f"1 word, such as {keys[2]} and {keys[3]}" in space.meta["skipped"][0]


def test_a_phrase_that_ends_in_capitals_is_no_tagged_word():
    assert "vitamin" not in read("the 1 2\nof 3 4\nvitamin_C 5 6\n")
