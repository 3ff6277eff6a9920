"""Spaces to and from the vectors of gensim and spaCy."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import atomic_folder
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.tokens import blank_pipeline
from spacy_distsem.vectors.space import Space

# In `Space.meta`: how many words of a pruned spaCy table were left out for having no own vector.
BORROWERS = "words_with_borrowed_vectors"


def to_gensim(space: Space) -> Any:
    """The space as gensim's `KeyedVectors`, with its counts if it has any."""
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(space.dim)
    keyed.add_vectors(space.words, space.vectors)
    if space.counts is not None:
        keyed.expandos["count"] = space.counts.copy()
    return keyed


def from_gensim(keyed: Any) -> Space:
    """A space from gensim's `KeyedVectors`, without counts, which gensim may have invented."""
    rows = {str(key): row for row, key in enumerate(keyed.index_to_key) if key is not None}
    return Space(list(rows), np.asarray(keyed.vectors, np.float32)[list(rows.values())])


def read_fasttext(path: Path) -> Space:
    """The words of a fastText `.bin` model. Its subwords are not kept."""
    from gensim.models.fasttext import load_facebook_vectors

    try:
        return from_gensim(load_facebook_vectors(str(path.absolute())))
    except Exception as error:  # gensim reports a damaged file in half a dozen ways.
        raise DistsemError(
            f"{path} cannot be read as a fastText model ({error}). Give its .vec file."
        ) from None


def pipeline_folder(name: str | Path) -> Path | None:
    """The folder of a saved or installed spaCy pipeline, if `name` is one."""
    folder = Path(name)
    if (folder / "meta.json").is_file() and (folder / "config.cfg").is_file():
        return folder
    if not folder.is_dir():
        spec = find_spec(str(name)) if str(name).isidentifier() else None
        if spec is None or spec.origin is None:
            return None
        folder = Path(spec.origin).parent
    packaged = sorted(folder.glob(f"{folder.name}-*/config.cfg"))
    return packaged[-1].parent if packaged else None


def read_pipeline(folder: Path, name: object) -> Space:
    """The word vectors of a spaCy pipeline. Words that borrow another's row are only counted."""
    from spacy.util import get_model_meta
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(folder / "vocab", exclude=["lookups"])
    table = vocab.vectors
    if table.mode != "default" or not table.n_keys or not table.shape[1]:
        raise DistsemError(
            f"The spaCy pipeline {name} has no word vectors (no table with a row for each word). "
            "Use `--space en`, or a pipeline whose name ends in _lg."
        )
    owners: dict[int, str] = {}
    rows: dict[str, int] = {}
    borrowers = set()
    for key, row in table.key2row.items():
        if key not in vocab.strings:
            continue
        word = vocab.strings[key]
        if row not in owners:
            owners[row], rows[word] = word_key(word), row
        elif (spelling := word_key(word)) != owners[row]:
            borrowers.add(spelling)
    words = sorted(rows, key=rows.__getitem__)
    return Space(
        words,
        np.asarray(table.data, np.float32)[[rows[word] for word in words]],
        lang=get_model_meta(folder)["lang"],
        meta={BORROWERS: len(borrowers.difference(owners.values()))},
    )


def write_pipeline(space: Space, path: str | Path) -> None:
    """Write a blank spaCy pipeline with these vectors, for `spacy.load` and `--paths.vectors`."""
    from spacy.vectors import Vectors

    nlp = blank_pipeline(space.lang or "xx")
    strings = nlp.vocab.strings
    nlp.vocab.vectors = Vectors(
        strings=strings,
        data=np.ascontiguousarray(space.vectors),
        keys=[strings.add(word) for word in space.words],
        name="distsem.vectors",
    )
    # spaCy looks up a token's exact text, and a merged token's text keeps its spaces.
    is_lowercase = all(word == word.lower() for word in space.words)
    taken = set(space.words)
    for row, word in enumerate(space.words):
        spaced = word.replace("_", " ")
        cased = (spaced.capitalize(), spaced.title(), spaced.upper()) if is_lowercase else ()
        for spelling in (spaced, *cased):
            if spelling not in taken and word_key(spelling) == word_key(word):
                taken.add(spelling)
                nlp.vocab.vectors.add(strings.add(spelling), row=row)
    with atomic_folder(path) as folder:
        nlp.to_disk(folder)
