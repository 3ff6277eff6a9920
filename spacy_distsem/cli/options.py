"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_distsem.core.defaults import By, Preset

_READING = "Reading the input"

CorpusArgument = Annotated[
    list[Path], Argument(metavar="CORPUS...", help="Files or folders of text.")
]
TableArgument = Annotated[
    Path, Argument(metavar="TABLE", help="A spreadsheet or a concordancer's export.")
]
InputsArgument = Annotated[
    list[Path],
    Argument(metavar="TABLE|CORPUS...", help="One table, or files or folders of text."),
]
SpaceArgument = Annotated[
    str, Argument(metavar="SPACE", help="A space folder, `en`, a vector file or a spaCy pipeline.")
]
SpacesArgument = Annotated[
    list[str],
    Argument(metavar="SPACE...", help="Space folders, `en`, vector files or spaCy pipelines."),
]

SpaceOption = Annotated[
    str, Option("--space", help="A space folder, `en`, a vector file or a spaCy pipeline.")
]
EncoderOption = Annotated[
    str | None,
    Option(
        "--encoder",
        metavar="[NAME]",
        help="Add token vectors from an ONNX encoder: the default one, or a Hugging Face name or "
        "a folder.",
    ),
]
PresetOption = Annotated[
    Preset,
    Option(
        "--preset",
        help="`words` lowercases and drops punctuation; `cased` keeps case; `meyer` also drops "
        "digits and one-letter words.",
    ),
]
KOption = Annotated[
    int | None,
    Option("--k", min=1, help="The number of classes.", show_default="chosen from the data"),
]
ByOption = Annotated[
    By, Option("--by", help="One class for each word, or for each use in its context.")
]
SeedOption = Annotated[int, Option("--seed", min=0, help="The same seed gives the same result.")]
JsonOption = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
RecordOption = Annotated[
    Path | None, Option("--output", "-o", help="Save the result as JSON, for `distsem report`.")
]

LangOption = Annotated[
    str, Option("--lang", help="The text's language code, such as de.", rich_help_panel=_READING)
]
OwnLangOption = Annotated[
    str | None,
    Option(
        "--lang",
        help="The text's language code, such as de.",
        show_default="that of the space or classes",
        rich_help_panel=_READING,
    ),
]
EncodingOption = Annotated[
    str | None,
    Option(
        "--encoding",
        help="Needed only if the input is not in UTF-8, UTF-16 or Windows-1252.",
        rich_help_panel=_READING,
    ),
]
MetadataOption = Annotated[
    Path | None,
    Option(
        "--metadata",
        help="A table with a `file` column that describes the corpus's files.",
        rich_help_panel=_READING,
    ),
]
SheetOption = Annotated[
    str | None, Option("--sheet", help="The workbook's sheet to read.", rich_help_panel=_READING)
]
WordColumnOption = Annotated[
    str | None, Option("--word-column", help="The column of words.", rich_help_panel=_READING)
]
LeftColumnOption = Annotated[
    str | None, Option("--left-column", help="The left context's column.", rich_help_panel=_READING)
]
RightColumnOption = Annotated[
    str | None,
    Option("--right-column", help="The right context's column.", rich_help_panel=_READING),
]
NodeWordsOption = Annotated[
    int,
    Option(
        "--node-words",
        min=1,
        help="The node's length, where it shares a cell with the right context (AntConc 3).",
        rich_help_panel=_READING,
    ),
]

ProcessesOption = Annotated[
    int | None,
    Option("--processes", min=1, help="How many cores to use.", show_default="all"),
]
SchedulerOption = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
]
