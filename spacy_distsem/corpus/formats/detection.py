"""What a file is, by its name and its first lines."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spacy_distsem.corpus.formats.opening import format_suffix, marked_encoding, open_bytes
from spacy_distsem.corpus.formats.parts import Format, lines_of
from spacy_distsem.corpus.formats.tagged import tag_separator
from spacy_distsem.corpus.formats.vertical_layout import is_vertical
from spacy_distsem.corpus.formats.xml_reading import ROOTS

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
_ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<![^>]*>|\]\s*>)*+<(?:\w+:)?([\w.]+)", re.DOTALL)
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


def detect_format(path: Path) -> Format | Foreign:
    """The format of a corpus file, or what else the file is."""
    suffix = format_suffix(path)
    if suffix in _FOREIGN_SUFFIXES:
        return _FOREIGN_SUFFIXES[suffix]
    with open_bytes(path) as file:
        data = file.read(_HEAD_BYTES)
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    # The marks that tell formats apart are ASCII, so the exact encoding does not matter yet.
    encoding = marked_encoding(data) or _unmarked_encoding(data)
    head = data.decode(encoding, "replace").lstrip("\ufeff \t\r\n")
    for start, foreign in _FOREIGN_STARTS.items():
        if head[: len(start)].lower() == start:
            return foreign
    if "\0" in head:
        return Foreign("not text", "save it as UTF-8 text")
    lines = lines_of(head)
    if len(data) == _HEAD_BYTES and len(lines) > 1:
        del lines[-1]
    return _by_content(suffix, head, lines[:_SAMPLE_LINES])


def _unmarked_encoding(data: bytes) -> str:
    for encoding, high_bytes in (("utf-16-le", data[1::2]), ("utf-16-be", data[::2])):
        if 2 * high_bytes.count(0) > len(high_bytes):
            return encoding
    return "utf-8"


def _by_content(suffix: str, head: str, lines: list[str]) -> Format | Foreign:
    if suffix == ".json" or head.startswith('{"'):
        return _json_format(head, lines)
    found = _ROOT.match(head)
    root = found[1] if found else None
    if root in ROOTS - {"text"}:
        return "xml"
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    if (rows and all(map(_CONLLU_LINE.fullmatch, rows[:3]))) or re.match(
        r"# ?(newdoc|sent_id)", head
    ):
        return "conllu"
    names = [name.strip('" ').lower() for name in re.split(r"[\t,;]", lines[0])]
    if len(names) > 1 and not set(names).isdisjoint(FILE_COLUMNS) and max(map(len, names)) < 30:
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


def _json_format(head: str, lines: list[str]) -> Format | Foreign:
    if head.startswith("{") and len(lines) == 1:
        return "jsonl"
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(lines[0]), dict):
            return "jsonl"
    return Foreign("JSON, but not JSON Lines", "save it with one object on each line")
