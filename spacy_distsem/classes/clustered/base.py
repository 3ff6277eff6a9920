"""What clustered classes share: their words, their names, and the user's edits to both."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import pandas as pd

from spacy_distsem.classes.base import YOUR_CORRECTION, Classes
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.language.pos import universal_pos
from spacy_distsem.tables.reading import read_table
from spacy_distsem.tables.writing import write_frame

TABLE_NAME = "classes.csv"
WHOLE_CLASS = "(whole class)"
UNTAGGED = -1
_NAMING_WORDS = 3
_TYPICAL_WORDS = 8

Entry: TypeAlias = tuple[str, str]
"""A word's key and its part of speech, which is "" where none was given."""


@dataclass(frozen=True)
class Member:
    """A word that was clustered. Lists of members have each cluster's most typical words first."""

    word: str
    pos: str
    cluster: int
    count: int
    stability: float | None
    source: str

    @property
    def entry(self) -> Entry:
        return self.word, self.pos


@dataclass(frozen=True, eq=False, kw_only=True)
class Clusters(Classes):
    """Classes found without labels.

    Attributes:
        names: Each cluster's name. Clusters with one name are one class.
        chosen_names: The names that the user typed, which a refit keeps.
        corrections: The class that the user gave a word; "" leaves it untagged.
    """

    lang: str
    members: list[Member]
    names: list[str]
    chosen_names: list[str] = field(default_factory=list)
    corrections: dict[Entry, str] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        return [name for name in dict.fromkeys([*self.names, *self.corrections.values()]) if name]

    def name_of(self, cluster: int) -> str:
        """A cluster's name, or "" for none."""
        return "" if cluster == UNTAGGED else self.names[cluster]

    def correction(self, word: str, pos: str) -> str | None:
        """The class that the user gave a word, if any. No part of speech matches every one."""
        for entry in (word, pos), (word, ""):
            if entry in self.corrections:
                return self.corrections[entry]
        return None

    def label_of(self, member: Member) -> str:
        """A member's class, after the user's edits."""
        corrected = self.correction(*member.entry)
        return self.name_of(member.cluster) if corrected is None else corrected

    def word_table(self) -> pd.DataFrame:
        """Each word with its class, and how it got there."""
        rows = []
        for member in self.members:
            corrected = self.correction(*member.entry) is not None
            how = (None, YOUR_CORRECTION) if corrected else (member.stability, member.source)
            rows.append((*member.entry, self.label_of(member), member.count, *how))
        listed = {member.entry for member in self.members}
        for entry, label in self.corrections.items():
            if entry not in listed:
                rows.append((*entry, label, 0, None, YOUR_CORRECTION))
        table = pd.DataFrame(rows, columns=["word", "pos", "class", "count", "stability", "source"])
        table = table.astype({"stability": float}).round({"stability": 2})
        return table.assign(word=table["word"].str.replace("_", " "))

    def class_table(self) -> pd.DataFrame:
        """Each class with its size, the mean stability of its words, and the most typical."""
        words = self.word_table()
        table = (
            words[words["class"] != ""]
            .groupby("class", sort=False)
            .agg(
                words=("word", "size"),
                uses=("count", "sum"),
                stability=("stability", "mean"),
                typical_words=("word", lambda column: ", ".join(column.head(_TYPICAL_WORDS))),
            )
        )
        return table.round({"stability": 2}).reset_index()

    def write(self, folder: Path) -> None:
        """Write the tagger, and the table in which users rename, merge and correct its classes."""
        super().write(folder)
        words = self.word_table()
        clusters = [member.cluster for member in self.members]
        words["cluster"] = clusters + [UNTAGGED] * (len(words) - len(clusters))
        headings = {"word": WHOLE_CLASS, "class": self.names, "cluster": range(len(self.names))}
        table = pd.concat([pd.DataFrame(headings), words]).astype({"count": "Int64"})
        numbers = (table.pop("cluster") + 1).astype("Int64")
        table["cluster"] = numbers.mask(numbers == 0)
        columns = ["word", "class", "pos", "count", "stability", "source", "cluster"]
        write_frame(table.sort_values("cluster", kind="stable")[columns], folder / TABLE_NAME)

    def with_edits(self, folder: Path) -> Self:
        """The classes with whatever the user has changed in the folder's table."""
        for suffix in (".xlsx", ".xls", ".ods", ".numbers"):
            if (other := (folder / TABLE_NAME).with_suffix(suffix)).exists():
                raise DistsemError(
                    f"Edits are read from {TABLE_NAME}, so those in {other} would be missed. Save "
                    f"it as {TABLE_NAME} (CSV UTF-8), and move {other.name} out of the folder."
                )
        if not (folder / TABLE_NAME).exists():
            return self
        names, corrected = self._read_edits(folder / TABLE_NAME)
        # Replacing the name on every word of a class renames it, as its heading would.
        fates = defaultdict(list)
        for member in self.members:
            if member.cluster != UNTAGGED and self.correction(*member.entry) is None:
                fates[member.cluster].append(corrected.get(member.entry))
        for cluster, (first, *others) in fates.items():
            unanimous = others and all(other == first for other in others)
            if first and unanimous and names[cluster] == self.names[cluster]:
                names[cluster] = first
        changes = {old: new for old, new in zip(self.names, names, strict=True) if old != new}
        corrections = {
            entry: changes.get(label, label) if label not in names else label
            for entry, label in (self.corrections | corrected).items()
        }
        chosen = {*self.chosen_names, *changes.values(), *corrections.values()}
        return replace(self, names=names, chosen_names=sorted(chosen), corrections=corrections)

    def _read_edits(self, path: Path) -> tuple[list[str], dict[Entry, str]]:
        """Every cluster's name, and the words whose class differs from what was written."""
        table = read_table(path, expect=("word", "class", "cluster"))
        names = list(self.names)
        written = self.corrections | {each.entry: self.label_of(each) for each in self.members}
        numbers = {member.entry: member.cluster + 1 for member in self.members}
        # A name typed in another case is the same class.
        spellings = {label.casefold(): label for label in self.labels}
        corrected: dict[Entry, str] = {}
        missing = {entry for entry, label in written.items() if label}
        retyped, is_whole = set(), False
        columns = [table.values(name) for name in ("word", "class", "pos")]
        for row, (word, label, pos, cluster) in enumerate(
            zip(*columns, table.numbers("cluster"), strict=True)
        ):
            place = f"{table.name}, line {table.line(row)}"
            if word.lower() == WHOLE_CLASS:
                if cluster not in range(1, len(names) + 1):
                    raise DistsemError(f"{place}: the cluster's number has changed. Put it back.")
                names[int(cluster) - 1] = spellings[label.casefold()] = label
                is_whole = True
                continue
            if not word:
                raise DistsemError(f"{place}: the word is missing. Put it back, or delete the row.")
            entry = self.language.key(word), universal_pos(pos, word)
            missing.discard(entry)
            if entry not in written and cluster > 0:
                _require_letters(word, place)
                retyped.add(cluster)
            if written.get(entry, "").casefold() != label.casefold() or entry not in written:
                label = spellings.setdefault(label.casefold(), label)
                if corrected.setdefault(entry, label) != label:
                    raise DistsemError(f"{place}: {word!r} already has a class. Keep one row.")
            elif cluster > 0 and cluster != numbers.get(entry, cluster):
                raise DistsemError(
                    f"{place}: the cluster's number has changed, but not the class. To move "
                    f"{word!r}, type the name of its new class in the column `class`."
                )
        # A row is also missing if a spreadsheet has retyped its word, as it does 007 and 1/2.
        deleted = (entry for entry in sorted(missing) if numbers.get(entry) not in retyped)
        return names, dict.fromkeys(deleted if is_whole else (), "") | corrected

    def inheriting(self, earlier: "Clusters") -> Self:
        """These classes with the edits of an earlier fit.

        A name that the user chose goes to every cluster that mostly holds its words. If none does,
        its words keep it as corrections. Corrected words keep their class in any case.
        """
        earlier_names = {each.word: earlier.name_of(each.cluster) for each in earlier.members}
        votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for member in self.members:
            if member.cluster != UNTAGGED and member.word in earlier_names:
                votes[member.cluster][earlier_names[member.word]] += 1
        names = list(self.names)
        for cluster, counter in votes.items():
            name, count = counter.most_common(1)[0]
            if name in earlier.chosen_names and 2 * count > counter.total():
                names[cluster] = name
        homeless = set(earlier.chosen_names) - set(names)
        kept = {
            member.entry: name
            for member in earlier.members
            if member.cluster != UNTAGGED and (name := earlier.names[member.cluster]) in homeless
        }
        corrections = kept | earlier.corrections
        if not any(member.pos for member in self.members):
            corrections = {(word, ""): label for (word, _), label in corrections.items()}
        return replace(
            self, names=names, chosen_names=earlier.chosen_names, corrections=corrections
        )

    def _meta(self) -> dict[str, Any]:
        return {
            "lang": self.lang,
            "members": [list(asdict(member).values()) for member in self.members],
            "names": self.names,
            "chosen_names": self.chosen_names,
            "corrections": [[*entry, label] for entry, label in self.corrections.items()],
        }

    @staticmethod
    def _fields(meta: dict[str, Any]) -> dict[str, Any]:
        return {
            "lang": meta["lang"],
            "members": [Member(*row) for row in meta["members"]],
            "names": meta["names"],
            "chosen_names": meta["chosen_names"],
            "corrections": {(word, pos): label for word, pos, label in meta["corrections"]},
        }


def _require_letters(word: str, place: str) -> None:
    if "?" in word:
        raise DistsemError(
            f"{place}: {word!r} has lost letters that the file's encoding cannot hold. Save it as "
            "CSV UTF-8 if it is still open; otherwise delete it and cluster again."
        )


def name_clusters(typical_words: Sequence[Sequence[str]]) -> list[str]:
    """Names such as `cold/warm/chilly`, from each cluster's words in order of typicality."""
    names: list[str] = []
    for words in typical_words:
        chosen: list[str] = []
        for word in words:
            # "cold/colder/coldest" would say less than three different words.
            if len(chosen) < _NAMING_WORDS and all(word[:4] != other[:4] for other in chosen):
                chosen.append(word.replace("_", " "))
        name = "/".join(chosen)
        names.append(f"{name} {len(names) + 1}".strip() if name in names or not name else name)
    return names
