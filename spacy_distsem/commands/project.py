"""What `project.yml` needs besides the commands: its template, its sample and its settings."""

import bz2
import json
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from spacy_distsem.core.errors import DistsemError, require_choice
from spacy_distsem.core.outputs import atomic_file, atomic_folder, content_hash, names_below

_PACKAGE = Path(__file__).parent.parent
_TEMPLATE = ("project.yml", "corpus", "configs")
_WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_FEWEST_PARAGRAPH_WORDS = 12
# spaCy pastes a variable into the JSON of the commands unescaped, and some releases put quotation
# marks round a string of digits.
_UNSAFE = re.compile(r'[\\"]|\$(?!\{)|^[0-9]')
# With its mark, the sample is read rightly whatever `encoding` the user's own files have.
_MARKED_UTF8 = "utf-8-sig"


def copy_template(folder: Path) -> None:
    """Start a project in a new folder."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise DistsemError(f"{folder} is already in use. Choose a new folder.")
    # A wheel carries the template; in a checkout it is the checkout itself.
    source = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent
    # Not `atomic_folder`: the copy is the user's to edit, so no later output may replace it.
    folder.mkdir(parents=True, exist_ok=True)
    for name in _TEMPLATE:
        copy = shutil.copytree if (source / name).is_dir() else shutil.copyfile
        copy(source / name, folder / name)


def run_workflow(folder: Path, workflow: str, given: Mapping[str, str]) -> None:
    """Run a workflow or a step, with each variable reaching its commands as it was typed."""
    from weasel.cli.run import project_run
    from weasel.util import load_project_config

    variables = load_project_config(folder, interpolate=False).get("vars", {})
    for name in given:
        require_choice("variable", name, list(variables))
    overrides = {
        f"vars.{name}": _UNSAFE.sub(lambda found: rf"\u{ord(found[0]):04x}", value)
        for name, value in {**variables, **given}.items()
        if isinstance(value, str)
    }
    project_run(folder, workflow, overrides=overrides)


def check_variables(variables: Mapping[str, str]) -> None:
    """Refuse values that would send the steps to the wrong files."""
    for name, value in variables.items():
        if name in ("corpus", "work") and value in ("", "null"):
            raise DistsemError(f"The variable {name} is empty. Give it a path.")
        if re.search(r"[\b\f\n\r\t]", value):
            raise DistsemError(
                f"spaCy has taken a backslash in the variable {name} for a special character: "
                f"{value!r}. Write / in its place, or start with `distsem project run`."
            )


def write_sample(folder: Path) -> bool:
    """Turn the text that gensim installs into a corpus, and two candidates to tune on.

    Every third Wikipedia article is set aside as a candidate, so that no setting is chosen on the
    corpus under study. The other candidate is the Lee news corpus.

    Returns:
        False if a sample is there already. It stays, since users put their own texts in its place.
    """
    if (folder / "corpus").is_dir() and (folder / "candidates").is_dir():
        return False
    from gensim.test.utils import datapath

    with atomic_folder(folder) as partial:
        corpus, candidates = partial / "corpus", partial / "candidates"
        for each in (corpus, candidates / "wikipedia", candidates / "news"):
            each.mkdir(parents=True)
        for number, (title, text) in enumerate(_articles(datapath(_WIKIPEDIA))):
            target = candidates / "wikipedia" if number % 3 == 1 else corpus
            name = "_".join(re.findall(r"\w+", title))
            (target / f"{name}.txt").write_text(text, _MARKED_UTF8)
        news = Path(datapath("lee_background.cor")).read_text("utf-8")
        (candidates / "news" / "lee.txt").write_text(news, _MARKED_UTF8)
    return True


def _articles(path: str) -> Iterator[tuple[str, str]]:
    """Each article's paragraphs of prose, without markup, lists, tables and headings."""
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki

    with bz2.open(path) as dump:
        for title, markup, _ in extract_pages(dump, filter_namespaces=("0",)):
            # Dashes are templates, whose removal would join the words on either side.
            markup = re.sub(r"\{\{(?:[mn]dashb?|snds?|spaced ndash)\}\}", " – ", markup)
            lines = re.sub("'{2,}", "", filter_wiki(markup)).splitlines()
            prose = [
                line
                for line in lines
                if line[:1].isalpha() and len(line.split()) >= _FEWEST_PARAGRAPH_WORDS
            ]
            if prose:
                yield title, "\n\n".join(prose) + "\n"


def record_fingerprint(source: str, output: Path) -> None:
    """Write a file that changes when a source does, be it a path or a name such as `en`.

    `spacy project` can only watch paths that exist, and overlooks files that were renamed or moved.
    """
    names = names_below(Path(source)) if source and Path(source).is_dir() else []
    with atomic_file(output) as partial:
        partial.write_text(
            json.dumps([source, source and content_hash(Path(source)), names]), "utf-8"
        )
