"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from spacy_distsem.commands.run import DataSource, SpaceSources
from spacy_distsem.core import defaults
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.corpus.sources import CorpusSource
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.terms.parameters import ParamsSource
from spacy_distsem.vectors.loading import SpaceSource

Place: TypeAlias = str | Path | None
_SPACE = "A space folder, `en`, a vector file or a spaCy pipeline."
_PRESETS = (
    "`words` lowercases and drops punctuation; `cased` keeps case; `meyer` also drops digits and "
    "one-letter words."
)
METHOD_SHOWN = f"that of --params, or {defaults.METHOD}"


def output(help: str, writes: Literal["file", "folder", "record"] | None) -> Option:
    """Declare `-o`. Without `writes`, the command reserves the output itself."""
    return Option(help, required=writes != "record", writes=writes, setting=False, short="-o")


def plot(help: str) -> Option:
    """Declare `--plot`."""
    return Option(f"{help} in this .svg, .png or .pdf file.", writes="file", setting=False)


Corpus = Annotated[CorpusSource, Option("Files or folders of text.", "CORPUS...", typed=list[Path])]
Table = Annotated[TableSource, Option("A spreadsheet or a concordancer's export.", "TABLE")]
Data = Annotated[
    DataSource,
    Option("One table, or files or folders of text.", "TABLE|CORPUS...", typed=list[Path]),
]
Space = Annotated[SpaceSource, Option(_SPACE, "SPACE")]
Spaces = Annotated[
    SpaceSources,
    Option(
        "Space folders, `en`, vector files or spaCy pipelines.",
        "SPACE...",
        typed=list[str],
        setting=False,
    ),
]

TableOutput = Annotated[Place, output("The table to write: .csv, .tsv or .xlsx.", "file")]
SpaceOutput = Annotated[Place, output("The space folder to write.", "folder")]
ClassesOutput = Annotated[Place, output("The folder for the classes.", "folder")]
RecordOutput = Annotated[
    Place,
    output("Save the result as JSON, for `distsem report`; or as a .csv or .xlsx table.", "record"),
]

Encoder = Annotated[
    str | None,
    Option(
        "Add token vectors from an encoder: the default one, or a Hugging Face name or a folder.",
        "[NAME]",
    ),
]
Preset = Annotated[defaults.Preset, Option(_PRESETS)]
OwnPreset = Annotated[defaults.Preset | None, Option(_PRESETS, shown="the space's")]
K = Annotated[int | None, Option("The number of classes.", shown="chosen from the data", least=1)]
By = Annotated[defaults.By, Option("One class for each word, or for each use in its context.")]
MapBy = Annotated[
    defaults.By | None, Option("Map each word, or each use.", shown="word, unless under 30 words")
]
MapSpace = Annotated[
    SpaceSource | None, Option("The vectors for the map.", shown="those that tagged, or en")
]
GroupColumn = Annotated[
    str | None,
    Option("The column that says which word each row is a use of.", shown="its lemma"),
]
DocumentColumn = Annotated[
    str | None,
    Option("The column that says which text each row is from.", shown="that of the concordancer"),
]
KeepNa = Annotated[bool, Option("Count NA and the like as a value, not as missing.")]
FewShot = Annotated[defaults.FewShotMethod | None, Option("How to learn.", shown=METHOD_SHOWN)]
NoMethod = Annotated[str | None, Option("", hidden=True, setting=False)]
Params = Annotated[ParamsSource | None, Option("Settings as JSON, such as `distsem tune` writes.")]
MapCorpus = Annotated[
    CorpusSource | None, Option("A large corpus on which to fit the space's à la carte map.")
]
Seed = Annotated[int, Option("The same seed gives the same result.", least=0)]
Processes = Annotated[
    int | None, Option("How many cores to use.", shown="all", least=1, setting=False)
]
Scheduler = Annotated[
    str | None, Option("Run on the Dask cluster at this address.", "ADDRESS", setting=False)
]


def refuse_method(method: str | None) -> None:
    """Ignoring `--method` would let one space's score pass for each method's."""
    if method is not None:
        raise DistsemError(
            "This evaluation scores a finished space and learns nothing, so --method cannot "
            "change it. Leave it out. To compare methods, make a space with each, by `distsem "
            "train --method` or `distsem learn --method`, and give all the spaces here."
        )
