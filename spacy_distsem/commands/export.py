"""Write a space in other programs' formats."""

from pathlib import Path
from typing import get_args

from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import learned_notes, space_paths
from spacy_distsem.core.defaults import ExportFormat
from spacy_distsem.core.errors import DistsemError, require_choice
from spacy_distsem.core.storage import MANIFEST
from spacy_distsem.core.wording import counted
from spacy_distsem.vectors.conversion import write_pipeline
from spacy_distsem.vectors.files import write_vectors
from spacy_distsem.vectors.loading import SpaceSource, load_space
from spacy_distsem.vectors.space import Space

_READ_WITH = {
    "text": "word2vec text; gensim reads it with `KeyedVectors.load_word2vec_format`",
    "binary": "word2vec binary; gensim reads it with `load_word2vec_format(..., binary=True)`",
    "spacy": "a blank pipeline, for `spacy.load` or `spacy train --paths.vectors`",
}
_OTHER_FORMATS = (".csv", ".xlsx", ".json", ".npy", ".npz", ".zip", ".gz", ".bz2", ".xz")


def export(
    space: SpaceSource, *, output: str | Path, format: ExportFormat | None = None
) -> Result[Space]:
    """Write the words and their vectors. Counts and output weights have no place in these formats.

    Args:
        output: A file, or for `spacy` a folder.
        format: `text` or `binary` (word2vec's), or `spacy`. By default `binary` for a name that
            ends in .bin, and otherwise `text`.
    """
    output = Path(output)
    format = format or ("binary" if output.suffix.lower() == ".bin" else "text")
    require_choice("format", format, get_args(ExportFormat))
    paths = space_paths(space)
    check_output(output, paths, [path / MANIFEST for path in paths], folder=format == "spacy")
    if output.suffix.lower() in _OTHER_FORMATS:
        raise DistsemError(
            f"{output} would not be a real {output.suffix} file. End the name in .vec or .bin."
        )
    if (output / MANIFEST).exists():
        raise DistsemError(f"{output} holds a saved space or classes. Choose a new folder.")
    loaded = load_space(space)
    if format == "spacy":
        write_pipeline(loaded, output)
    else:
        write_vectors(loaded, output, binary=format == "binary")
    return Result(
        command="export",
        value=loaded,
        summary=[
            f"Exported {counted(len(loaded), 'vector')} of {loaded.dim} dimensions as "
            f"{_READ_WITH[format]}.",
            *learned_notes(loaded),
        ],
        figures={"vocabulary": len(loaded), "dim": loaded.dim},
        settings={"space": name_of(space), "format": format},
        inputs=input_hashes(paths),
    ).keep_with(output)
