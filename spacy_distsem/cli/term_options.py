"""Options that the commands for technical terms share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.core.defaults import METHOD, FewShotMethod, Preset
from spacy_distsem.core.errors import DistsemError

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


def _refuse_method(method: str | None) -> None:
    if method is not None:
        raise DistsemError(
            "This evaluation scores a finished space and learns nothing, so --method cannot "
            "change it. Leave it out. To compare methods, make a space with each, by `distsem "
            "train --method` or `distsem learn --method`, and give all the spaces here."
        )


# Ignoring it would let one space's score pass for each method's.
NoMethodOption = Annotated[str | None, Option("--method", hidden=True, callback=_refuse_method)]
