"""`distsem characterize`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import FEATURE_CONTEXTS, FEATURE_PRESET, SPACE
from spacy_distsem.core.errors import DistsemError


def characterize(
    corpus: options.CorpusArgument,
    terms: Annotated[Path, Option(help="The terms under study: a list or a network.")],
    tuning_terms: Annotated[Path, Option(help="The terms to look up in the candidates.")],
    candidate: Annotated[
        list[str] | None, Option(metavar="NAME=PATH", help="A candidate corpus. May be repeated.")
    ] = None,
    candidates: Annotated[
        Path | None, Option(metavar="FOLDER", help="A folder with a candidate in each entry.")
    ] = None,
    output: options.RecordOption = None,
    space: Annotated[str, Option(help="The space whose counts give word frequencies.")] = SPACE,
    wordnet: Annotated[
        Path | None,
        Option(help="An Open Multilingual Wordnet .tab file.", show_default="built in, or NLTK's"),
    ] = None,
    preset: options.PresetOption = FEATURE_PRESET,
    min_contexts: Annotated[
        int, Option(min=1, help="A candidate with fewer is not ranked.")
    ] = FEATURE_CONTEXTS,
    lang: options.OwnLangOption = None,
    encoding: options.EncodingOption = None,
    processes: options.ProcessesOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find the corpus whose contexts are most like your terms' contexts, to tune on.

    Example: `distsem characterize quine --terms terms.txt --candidate wiki=wikipedia --candidate
    law=cases --tuning-terms legal.txt -o choice.json`
    """
    from spacy_distsem.commands.characterize import candidates_in, characterize

    named: dict[str, Any] = candidates_in(candidates) if candidates else {}
    for given in candidate or []:
        name, _, path = given.partition("=")
        if not name or not path or name in named:
            raise DistsemError(f"Write --candidate {given} as NAME=PATH, with a name of its own.")
        named[name] = Path(path).expanduser()
    result = characterize(
        corpus,
        terms=terms,
        candidates=named,
        tuning_terms=tuning_terms,
        output=output,
        space=space,
        wordnet=wordnet,
        preset=preset,
        min_contexts=min_contexts,
        lang=lang,
        encoding=encoding,
        processes=processes,
    )
    show(result, as_json=as_json)
