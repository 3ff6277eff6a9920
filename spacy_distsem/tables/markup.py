"""What concordancers leave in and around a node: structure tags, POS tags and punctuation."""

import html
import html.entities
import re
import unicodedata

_ELEMENTS = "s|p|g|u|doc|text|i|b|em|strong|span|mark|coll|hi|br"
_MARKUP = re.compile(rf"""(?<!<)</?(?:{_ELEMENTS})(?: [\w:]+=(?:"[^"<]*"|[^\s<>"]*))* ?/?>""")
_INLINE = re.compile(r"</?(?:i|b|em|strong|span|mark|hi)\b")
_EMPHASIS = re.compile(
    r"<(b|m|em|hi|kw|mark|strong|head|node|target)>([^<]+)</\1>|\*\*([^*]+)\*\*|\[\[([^][]+)]]"
)
_ENTITY = re.compile(r"&([A-Za-z]\w{1,9};|#\d{2,6};|#x[0-9A-Fa-f]{2,5};)")
_CHARACTERS = html.entities.html5 | {"bquo;": "“", "equo;": "”"}  # and the BNC's own
_TAG = re.compile(r"(?<=\S)[_/]([A-Z][A-Z0-9$+*@%-]{1,9}|[.,:;!?])(?:/\S+)?(?= |$)")
_OPENING = "\"'“‘„«‹([{¿¡—–…*,;:"
_CLOSING = "\"'”’»›)]},;:!?.—–…*。，、；：！？）」』"
_TAILS = {False: re.compile(r"[,;:] |[(\[“‘«—]| \W"), True: re.compile(r"(?!-\d|\+)\W")}
_CLITIC = re.compile(r"['’](?:s|d|m|ll|re|ve|em|tis|twas|til|cause)\b(?!['’])", re.IGNORECASE)


def strip_markup(cells: list[str]) -> list[str]:
    """Remove tags such as Sketch Engine's `</s><s>`, and read entities such as `&amp;`."""

    def gap(tag: re.Match[str]) -> str:
        return "" if _INLINE.match(tag[0]) else " "

    def character(entity: re.Match[str]) -> str:
        is_numeric = entity[1].startswith("#")
        return html.unescape(entity[0]) if is_numeric else _CHARACTERS.get(entity[1], entity[0])

    def strip(cell: str) -> str:
        text = _ENTITY.sub(character, _MARKUP.sub(gap, cell))
        return " ".join(text.split())

    return [strip(cell) if "<" in cell or "&" in cell else cell for cell in cells]


def mark_nodes(cells: list[str]) -> list[str]:
    """Respell `<b>node</b>` or `**node**` as `<<< node >>>`, if nearly every cell has one."""
    sample = [_EMPHASIS.search(cell) for cell in cells[:200] if cell]
    inside = sum(1 for found in sample if found and " " in found.string.replace(found[0], ""))
    if not inside or inside < 0.9 * len(sample):
        return cells
    return [_EMPHASIS.sub(lambda m: f"<<< {m[2] or m[3] or m[4]} >>>", x, count=1) for x in cells]


def split_marked_line(line: str) -> tuple[str, str, str] | None:
    """Split CQPweb's `left <<< node >>> right`. An empty line has an empty node."""
    left, _, rest = line.partition("<<<")
    node, closed, right = rest.partition(">>>")
    return (left.strip(), node.strip(), right.strip()) if closed or not line else None


def split_tags(nodes: list[str]) -> tuple[list[str], list[str] | None]:
    """Split `cold_JJ`, `cold/JJ` or `cold/JJ/lemma` into word and tag, if nearly all are so.

    A node of several words takes the tag of its last.
    """
    sample = [node for node in nodes[:1000] if node]
    tagged = sum(len(_TAG.findall(node)) == len(node.split()) for node in sample)
    if not sample or tagged < 0.9 * len(sample) or all(map(str.isupper, sample)):
        return nodes, None
    tags = {node: ["", *_TAG.findall(node)][-1] for node in set(nodes)}
    return strip_tags(nodes), [tags[node] for node in nodes]


def strip_tags(cells: list[str]) -> list[str]:
    """Remove the tag from each `word_TAG`."""
    return [_TAG.sub("", cell) for cell in cells]


def split_punctuation(node: str, *, to_letters: bool = False) -> tuple[str, str, str]:
    """Split `"cold,` into `"`, `cold` and `,`. `'s`, `U.S.` and `colo(u)r` stay whole.

    Figures after punctuation go too, as in `cold (3`; with `to_letters`, also in `cold 3`.
    """
    if node.isalpha():
        return "", node, ""
    start = 0 if _CLITIC.match(node) else len(node) - len(node.lstrip(_OPENING + " "))
    word = node[start:]
    letters = [n for n, c in enumerate(word) if unicodedata.category(c)[0] in "LM"]
    if letters and (tail := _TAILS[to_letters].search(word, letters[-1] + 1)):
        word = word[: tail.start()]
    word = word.rstrip(_CLOSING + " ")
    if not any(map(str.isalnum, word)):
        return "", node, ""
    after = node[start + len(word) :]
    abbreviated = after.startswith(".") and re.fullmatch(r"(?:[^\W\d]{1,2}\.)+[^\W\d]", word)
    if abbreviated or (after.startswith(")") and word.count("(") > word.count(")")):
        word, after = word + after[0], after[1:]
    return node[:start].strip(), word, after.strip()
