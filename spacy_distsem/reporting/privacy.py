"""Reports are shared, so they do not say where on the user's computer anything lies."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath
from typing import Any

_ANY_HOME = r"(?:[A-Za-z]:)?[\\/](?:home|Users)[\\/][^\\/\s]+"


def folder_remover(paths: Iterable[str]) -> Callable[[Any], Any]:
    """A function that takes folders out of every string in some JSON values.

    The working folder and those of the absolute `paths` vanish, and any home folder becomes `~`.
    """
    home = Path.home()
    absolute = [PurePath(path).parent for path in paths if PurePath(path).is_absolute()]
    folders = {str(folder) for folder in (Path.cwd(), *absolute) if folder.name}
    known = "|".join(map(re.escape, sorted(folders, key=len, reverse=True))) or "(?!)"
    homes = f"{re.escape(str(home))}|{_ANY_HOME}" if home.name else _ANY_HOME
    # Not after a letter, so that the address of a web page stays whole.
    pattern = re.compile(rf"(?<![\w.~])(?:(?:{known})[\\/]|({homes})(?![\w.-]))")

    def remove(value: Any) -> Any:
        if isinstance(value, str):
            if "/" in value or "\\" in value:
                return pattern.sub(lambda match: "~" if match[1] else "", value)
        elif isinstance(value, list | tuple):
            return list(map(remove, value))
        elif isinstance(value, dict):
            return {remove(key): remove(item) for key, item in value.items()}
        return value

    return remove
