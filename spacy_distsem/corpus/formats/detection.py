"""What a file is, by its name and its first lines."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spacy_distsem.corpus.formats.coca import coca_format
from spacy_distsem.corpus.formats.opening import format_suffix, open_bytes, stated_encoding
from spacy_distsem.corpus.formats.parts import Format, lines_of
from spacy_distsem.corpus.formats.plain import tag_separator
from spacy_distsem.corpus.formats.text_table import TEXT_COLUMNS
from spacy_distsem.corpus.formats.vertical_layout import is_vertical
from spacy_distsem.corpus.formats.xml_reading import ROOTS, root_name

SUFFIXES: dict[str, Format] = {
    ".spacy": "docbin",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".conllu": "conllu",
    ".vrt": "vertical",
    ".vert": "vertical",
}
FILE_COLUMNS = ("file", "filename", "file name", "path")

_HEAD_BYTES = 1 << 15
_SAMPLE_LINES = 300
_CONLLU_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}")


@dataclass(frozen=True)
class Foreign:
    """A file that we do not read. If it may hold some of the corpus's text, there is a `remedy`."""

    kind: str
    remedy: str | None = None


_SAVE_AS_TEXT = "save it as plain text"
TABLE = Foreign("a table")
_WEB_PAGE = Foreign("a web page", _SAVE_AS_TEXT)
_ARCHIVE = Foreign("an archive", "unpack it")
_PDF = Foreign("a PDF", _SAVE_AS_TEXT)
_DOCUMENT = Foreign("a formatted document", _SAVE_AS_TEXT)
_FOREIGN_SUFFIXES = {
    f".{suffix}": foreign
    for foreign, suffixes in {
        TABLE: "csv tsv xlsx xlsm xls ods",
        _WEB_PAGE: "html htm xhtml mhtml",
        _ARCHIVE: "zip tar tgz 7z rar",
        _PDF: "pdf",
        _DOCUMENT: "doc docx odt rtf pages epub ppt pptx",
        Foreign("text mixed with markup", _SAVE_AS_TEXT): "srt vtt cha eaf textgrid tex",
        Foreign("a picture or recording"): "png jpg jpeg gif svg tif tiff wav mp3 mp4 flac mov",
        Foreign("a program or its settings"): "py pyc r rmd rproj ipynb sh bat pl js css yml yaml "
        "toml cfg ini lock log xsl xslt dtd rng rnc xsd lnk url bib",
        Foreign("a file of vectors"): "vec npy npz model",
    }.items()
    for suffix in suffixes.split()
}
_FOREIGN_STARTS = {
    "%pdf-": _PDF,
    "{\\rtf": _DOCUMENT,
    "<!doctype html": _WEB_PAGE,
    "<html": _WEB_PAGE,
}


def detect_format(path: Path, encoding: str | None = None) -> Format | Foreign:
    """The format of a corpus file, or what else the file is."""
    suffix = format_suffix(path)
    if suffix in _FOREIGN_SUFFIXES:
        return _FOREIGN_SUFFIXES[suffix]
    with open_bytes(path) as file:
        data = file.read(_HEAD_BYTES)
    if SUFFIXES.get(suffix, "vertical") != "vertical":
        return SUFFIXES[suffix]
    # The marks that tell formats apart are ASCII, so the exact encoding does not matter yet.
    head = data.decode(stated_encoding(data) or encoding or "utf-8", "replace")
    head = head.lstrip("\ufeff \t\r\n")
    lines = lines_of(head)
    if len(data) == _HEAD_BYTES and len(lines) > 1:
        del lines[-1]
    del lines[_SAMPLE_LINES:]
    if found := coca_format(lines) or SUFFIXES.get(suffix):
        return found
    for start, foreign in _FOREIGN_STARTS.items():
        if head[: len(start)].lower() == start:
            return foreign
    if "\0" in head:
        return Foreign("not text", "save it as UTF-8 text")
    return _by_content(suffix, head, lines)


def _by_content(suffix: str, head: str, lines: list[str]) -> Format | Foreign:
    if suffix == ".json" or head.startswith('{"'):
        return _json_format(head, lines)
    root = root_name(head)
    if root in ROOTS - {"text"}:
        return "xml"
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    if (rows and all(map(_CONLLU_LINE.fullmatch, rows[:3]))) or re.match(
        r"# ?(newdoc|sent_id)", head
    ):
        return "conllu"
    if _is_table(lines):
        return TABLE
    if (root or "\t" in head) and is_vertical(lines):
        return "vertical"
    if max(map(head.count, "_/")) * 2 > head.count(" ") and tag_separator(head[:5000]):
        return "tagged"
    if suffix in (".xml", ".tei") or head.startswith("<?xml") or "</w>" in head:
        if root == "text":
            return "xml"
        return Foreign("XML, but neither TEI nor BNC-XML", "convert it to TEI or to plain text")
    return "plain"


def _is_table(lines: list[str]) -> bool:
    """Whether the first line is the header of a table that describes texts, or holds them."""
    names = [name.strip('" ').lower() for name in re.split(r"[\t,;]", lines[0])]
    if len(names) < 2 or max(map(len, names)) >= 30:
        return False
    if not set(names).isdisjoint((*FILE_COLUMNS, "textid", "wordid")):
        return True
    # "text" may also be the first token of vertical text, which has no spaces.
    has_texts = "\t" in lines[0] and not set(names).isdisjoint(TEXT_COLUMNS)
    return has_texts and " " in "".join(lines[1:2]).strip()


def _json_format(head: str, lines: list[str]) -> Format | Foreign:
    if head.startswith("{") and len(lines) == 1:
        return "jsonl"
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(lines[0]), dict):
            return "jsonl"
    return Foreign("JSON, but not JSON Lines", "save it with one object on each line")
