"""Options that the commands for technical terms share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.defaults import Preset
from spacy_distsem.defaults.terms import METHOD, FewShotMethod

METHOD_SHOWN = f"that of --params, or {METHOD}"

FewShotOption = Annotated[
    FewShotMethod | None, Option("--method", help="How to learn.", show_default=METHOD_SHOWN)
]
ParamsOption = Annotated[
    Path | None, Option("--params", help="Settings as JSON, such as `distsem tune` writes.")
]
MapCorpusOption = Annotated[
    Path | None,
    Option("--map-corpus", help="A large corpus on which to fit the space's à la carte map."),
]
OwnPresetOption = Annotated[
    Preset | None,
    Option(
        "--preset",
        help="`meyer` drops digits and one-letter words, as the paper does.",
        show_default="the space's",
    ),
]
