"""Write a space in other programs' formats."""

from pathlib import Path
from typing import Annotated

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import learned_notes
from spacy_distsem.commands.run import Run, name_of
from spacy_distsem.core.defaults import ExportFormat
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.wording import counted
from spacy_distsem.vectors.conversion import write_pipeline
from spacy_distsem.vectors.files import write_vectors
from spacy_distsem.vectors.space import Space

_READ_WITH = {
    "text": "word2vec text; gensim reads it with `KeyedVectors.load_word2vec_format`",
    "binary": "word2vec binary; gensim reads it with `load_word2vec_format(..., binary=True)`",
    "spacy": "a blank pipeline, for `spacy.load` or `spacy train --paths.vectors`",
}
_OTHER_FORMATS = (".csv", ".xlsx", ".json", ".npy", ".npz", ".zip", ".gz", ".bz2", ".xz")


@Command(title="Export", methods=lambda record: "")
def export(
    run: Run,
    space: options.Space,
    *,
    output: Annotated[str | Path, options.output("The file, or spaCy's folder.", None)],
    format: Annotated[
        ExportFormat | None,
        Option(
            "word2vec's text or binary format, or a spaCy pipeline.",
            shown="binary for .bin, else text",
        ),
    ] = None,
) -> Result[Space]:
    """Write a space for gensim, R, spaCy and other programs.

    Counts and output weights have no place in their formats.

    Example: `distsem export my_space -o my_space.vec`
    """
    output = Path(output)
    format = format or ("binary" if output.suffix.lower() == ".bin" else "text")
    if output.suffix.lower() in _OTHER_FORMATS:
        raise DistsemError(
            f"{output} would not be a real {output.suffix} file. End the name in .vec or .bin."
        )
    run.writes(output, folder=format == "spacy")
    loaded = run.space(space)
    if format == "spacy":
        write_pipeline(loaded, output)
    else:
        write_vectors(loaded, output, binary=format == "binary")
    return Result(
        question=f"Write the space {name_of(space)} for other programs.",
        value=loaded,
        answers=[
            f"Exported {counted(len(loaded), 'vector')} of {loaded.dim} dimensions as "
            f"{_READ_WITH[format]}.",
        ],
        details=learned_notes(loaded),
        figures={"vocabulary": len(loaded), "dim": loaded.dim},
        settings={"format": format},
    )
