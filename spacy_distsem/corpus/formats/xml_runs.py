"""A shortcut for BNC-XML, whose time would go on three parser events for each word.

A run of tokens in the BNC's usual spelling is wrapped in a processing instruction, so that the
parser hands it over in one piece. Any other spelling is parsed as usual.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

# The element's name, c5, hw, the word, and the space after it.
BncToken: TypeAlias = tuple[str, str, str, str, str]

INSTRUCTION = "distsem-tokens"

_VALUE = r'[^"<>&\0-\x1f]*+'
_WORD = r"[^\s<>&\0-\x1f]++"
_RUN = re.compile(
    rf'(?:<w c5="{_VALUE}" hw="{_VALUE}" pos="{_VALUE}">{_WORD} ?</w>'
    rf'|<c c5="{_VALUE}">{_WORD} ?</c>){{1,100}}+'
)
_TOKEN = re.compile(r'<([wc]) c5="([^"]*+)"(?: hw="([^"]*+)")?[^>]*+>([^ <]++)( ?)</.>')


def wrap_runs(blocks: Iterable[str]) -> Iterator[str]:
    """The blocks of a file, with the runs wrapped if it is BNC-XML. Its lines stay as they are."""
    wraps = False
    for block in blocks:
        # In a CDATA section, what looks like a token is text.
        wraps = (wraps or "<bncDoc" in block) and "<![CDATA[" not in block
        yield _RUN.sub(lambda run: f"<?{INSTRUCTION} {run[0]}?>", block) if wraps else block


def tokens_in(run: str) -> list[BncToken]:
    """The tokens of a wrapped run."""
    return _TOKEN.findall(run)
