"""The one guard of every output.

A run drafts its outputs beside their places, and puts them there together when it has succeeded.
A file is replaced only if its record shows that the same command wrote exactly these bytes.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from spacy_distsem.core.errors import DistsemError

RECORD_NAME = "result.json"
# The hash of each file that we wrote into a folder. In format version 1 it may be a list of names.
_LEDGER = ".distsem-files"
_OPAQUE = (".npy", ".json")
_REMEDY = "Rename or delete it, or choose another name for the output."
_running: ContextVar["Outputs | None"] = ContextVar("outputs", default=None)


def record_path(output: str | Path) -> Path:
    """Where an output's record is kept: inside a folder, or beside a file."""
    output = Path(output)
    if output.is_dir():
        return output / RECORD_NAME
    return output.with_name(f"{output.name}.{RECORD_NAME}")


def work_folder(output: str | Path) -> Path:
    """The hidden folder that holds an output's lock, its draft and any finished shards."""
    output = Path(output).resolve()
    return output.with_name(f".{output.name}.unfinished")


def content_hash(*paths: Path) -> str:
    """The SHA-256 of files and folders end to end, without the records that folders hold."""
    digest = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and (file == path or file.name != RECORD_NAME):
                with file.open("rb") as stream:
                    hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()


def sealed(record: dict[str, Any]) -> dict[str, Any]:
    """A record that is an output itself, with the hash of all its other content."""
    content = {name: value for name, value in record.items() if name != "seal"}
    return content | {"seal": hashlib.sha256(json.dumps(content).encode()).hexdigest()}


def names_below(folder: Path) -> list[str]:
    """Everything in a folder and its subfolders, by its path from there. Parents come first."""
    return sorted(entry.relative_to(folder).as_posix() for entry in folder.rglob("*"))


def companion(output: str | Path, kind: str) -> Path:
    """The folder for what tagged a table: `hits.csv` has `hits_classes`.

    If that name is another output's, it is `hits_csv_classes`.
    """
    output = Path(output)
    usual = output.with_name(f"{output.stem}_{kind}")
    own = output.with_name(f"{output.stem}_{output.suffix[1:]}_{kind}")
    is_free = not usual.exists() or _belongs(usual, output)
    return usual if is_free and not own.exists() else own


def _belongs(folder: Path, output: Path) -> bool:
    def outputs_of(path: Path) -> list[str]:
        written = _read_json(record_path(path)).get("outputs", ())
        return [name.replace("\\", "/").rpartition("/")[2] for name in written]

    # In format version 1 only the table has a record.
    own = outputs_of(folder)
    return own[0] == output.name if own else folder.name in outputs_of(output)


def marks_in(record: Path) -> str:
    """What the run of a saved record left for later runs; see `Result.marks`."""
    return str(_read_json(record).get("marks", ""))


def _read_json(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        content = json.loads(path.read_bytes())
        return dict.fromkeys(content) if isinstance(content, list) else dict(content)
    return {}


@dataclass(frozen=True)
class Claim:
    """An output that a run will write.

    Attributes:
        path: As the user gave it.
        owner: The command whose earlier output may be replaced; None for any, as when
            a program saves something by name.
    """

    path: Path
    is_folder: bool
    owner: str | None

    @property
    def target(self) -> Path:
        return self.path.resolve()

    @property
    def draft(self) -> Path:
        """Where it is written first. It has the same name, as writers go by the suffix."""
        return work_folder(self.path) / "draft" / self.path.name

    @property
    def existing_parent(self) -> Path:
        return next(parent for parent in self.target.parents if parent.exists())

    def check(self) -> None:
        """Refuse to destroy anything that running again would not bring back."""
        path = self.path
        if path.is_dir() and not self.is_folder:
            raise DistsemError(f"{path} is a folder. Give the output a file name.")
        if path.is_file() and self.is_folder:
            raise DistsemError(
                f"{path} is a file, but this output is a folder. Choose another name."
            )
        if path.is_file() and path.stat().st_size and self.owner is not None:
            self._check_file()
        elif path.is_dir() and any(path.iterdir()):
            if not (path / _LEDGER).exists():
                raise DistsemError(
                    f"The folder {path} holds files that distsem did not write. Choose a new "
                    "folder."
                )
            self._check_owner(_read_json(record_path(path)))

    def _check_file(self) -> None:
        path = self.path
        record = _read_json(record_path(path))
        if path.suffix.lower() == ".json" and "seal" in (own := _read_json(path)):
            record, is_intact = own, own == sealed(own)
        elif "hashes" in record:
            is_intact = content_hash(path) in record["hashes"].values()
        else:
            raise DistsemError(
                f"{path} already exists, and no record shows that it is as distsem wrote it. "
                f"{_REMEDY}"
            )
        self._check_owner(record)
        if not is_intact:
            raise DistsemError(
                f"{path} has been edited since distsem wrote it, so your changes would be lost. "
                f"{_REMEDY}"
            )

    def _check_owner(self, record: dict[str, Any]) -> None:
        if self.owner not in (None, writer := record.get("command")):
            made = f"`distsem {writer}` wrote it" if writer else "it holds other saved work"
            raise DistsemError(
                f"{self.path} is not an earlier output of `distsem {self.owner}`: {made}. {_REMEDY}"
            )


@dataclass
class Outputs:
    """The outputs of one run.

    Attributes:
        set_aside: The new names of files in a folder that the user had edited or put in our way.
    """

    command: str | None
    claims: list[Claim] = field(default_factory=list)
    set_aside: list[Path] = field(default_factory=list)
    _held: ExitStack = field(default_factory=ExitStack)

    def claim(
        self,
        path: str | Path,
        *,
        folder: bool = False,
        beside: Path | None = None,
        inputs: Sequence[Path] = (),
    ) -> Claim:
        """Reserve an output, refusing now what would be refused at the end.

        Args:
            beside: The table whose `companion` this folder is.
            inputs: What the run has read so far.
        """
        path = Path(path)
        owner = None if beside and _belongs(path, beside) else self.command
        claim = Claim(path, folder, owner)
        for other in self.claims:
            if claim.target.is_relative_to(other.target) or other.target.is_relative_to(
                claim.target
            ):
                raise DistsemError(f"Two outputs would be in {other.path}. Give each its own name.")
        if Path.cwd().resolve().is_relative_to(claim.target):
            raise DistsemError(
                f"The output {path} would replace the folder that you are in. Name a new folder, "
                "or run the command from outside this one."
            )
        parent = claim.existing_parent
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise DistsemError(
                f"Cannot write {path}: {parent} is not a folder that is open to you."
            )
        self._held.enter_context(_locked(claim))
        self.claims.append(claim)
        self.spare(inputs)
        claim.check()
        return claim

    def spare(self, inputs: Sequence[Path]) -> None:
        """Refuse an input that an output would replace."""
        for claim in self.claims:
            if claim.path.exists() and any(map(claim.path.samefile, inputs)):
                raise DistsemError(
                    f"The output {claim.path} is also an input, and would be overwritten. Choose "
                    "another name."
                )

    def draft_of(self, path: str | Path, *, folder: bool = False) -> Path:
        """Where to write an output, or something inside an output folder."""
        target = Path(path).resolve()
        for claim in self.claims:
            if target.is_relative_to(claim.draft.parent):
                return target
            if target.is_relative_to(claim.target):
                return claim.draft / target.relative_to(claim.target)
        return self.claim(path, folder=folder).draft

    @property
    def written(self) -> list[Claim]:
        """The claims that have a draft."""
        return [claim for claim in self.claims if claim.draft.exists()]

    def commit(self, record: str | None = None) -> None:
        """Put the drafts in their places, each with the run's `record` unless it is that itself."""
        for claim in self.written:
            if claim.is_folder:
                _write_ledger(claim.draft)
            is_record = claim.path.suffix.lower() == ".json" and "seal" in _read_json(claim.draft)
            if record is not None and not is_record:
                record_path(claim.draft).write_text(record, encoding="utf-8")
            for file in filter(Path.is_file, claim.draft.parent.rglob("*")):
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
        # The user may have saved one of them while the run took its time.
        for claim in self.written:
            claim.check()
        for claim in self.written:
            if claim.is_folder:
                if claim.target.exists():
                    claim.target.rename(work_folder(claim.path) / "replaced")
                claim.draft.rename(claim.target)
                self.set_aside += _salvage(claim)
                continue
            if claim.target.exists():
                shutil.copymode(claim.target, claim.draft)
            claim.draft.replace(claim.target)
            if (beside := record_path(claim.draft)).exists():
                shutil.move(beside, record_path(claim.path))


@contextmanager
def guarded(command: str | None) -> Iterator[Outputs]:
    """Hold back all that is written in the block, until `Outputs.commit`."""
    outputs = Outputs(command)
    token = _running.set(outputs)
    try:
        with outputs._held:
            yield outputs
    finally:
        _running.reset(token)


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield a path whose content becomes that of `path` if all goes well."""
    with _drafting(path, folder=False) as draft:
        yield draft


@contextmanager
def atomic_folder(path: str | Path) -> Iterator[Path]:
    """Yield a folder that takes the place of `path` if all goes well.

    Files that the user added there are kept. Those that the user edited get another name.
    """
    with _drafting(path, folder=True) as draft:
        draft.mkdir(exist_ok=True)
        yield draft


@contextmanager
def _drafting(path: str | Path, *, folder: bool) -> Iterator[Path]:
    if (outputs := _running.get()) is not None:
        yield outputs.draft_of(path, folder=folder)
        return
    with guarded(None) as outputs:
        yield outputs.draft_of(path, folder=folder)
        outputs.commit()


@contextmanager
def _locked(claim: Claim) -> Iterator[None]:
    """Keep other runs out, and clear away what a killed one left. The system frees its lock."""
    from filelock import FileLock, Timeout

    work, existing_parent = work_folder(claim.path), claim.existing_parent
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout:
        raise DistsemError(
            f"Another run is writing {claim.path}. Wait until it ends, or choose another name."
        ) from None
    try:
        with lock:
            _salvage(claim)
            shutil.rmtree(claim.draft.parent, ignore_errors=True)
            claim.draft.parent.mkdir()
            try:
                yield
            finally:
                shutil.rmtree(claim.draft.parent, ignore_errors=True)
    finally:
        with suppress(OSError):
            (work / "lock").unlink(missing_ok=True)
            for folder in (work, *work.parents):
                if folder == existing_parent:
                    break
                folder.rmdir()


def _write_ledger(folder: Path) -> None:
    entries = (folder / name for name in names_below(folder))
    hashes = {e.relative_to(folder).as_posix(): e.is_file() and content_hash(e) for e in entries}
    (folder / _LEDGER).write_text(json.dumps(hashes), encoding="utf-8")


def _salvage(claim: Claim) -> list[Path]:
    """Move the user's work from the folder that was replaced into the new one."""
    old, path = work_folder(claim.path) / "replaced", claim.target
    if not old.exists():
        return []
    if not path.exists():
        old.rename(path)
        return []
    ours, renamed = _read_json(old / _LEDGER), []
    earlier = [name for name in names_below(old) if name not in (_LEDGER, RECORD_NAME)]
    for name in earlier:
        entry, target = old / name, path / name
        if not os.path.lexists(entry) or _is_expendable(entry, target, ours, name):
            continue
        if name in ours or os.path.lexists(target):
            names = (target.with_stem(f"{target.stem}.edited-{number}") for number in count(1))
            target = next(
                each
                for each in names
                if not each.exists() and not entry.with_name(each.name).exists()
            )
            renamed.append(claim.path / target.relative_to(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        entry.rename(target)
    shutil.rmtree(old)
    return renamed


def _is_expendable(entry: Path, successor: Path, ours: dict[str, Any], name: str) -> bool:
    if entry.is_dir() and not entry.is_symlink():
        return name in ours or successor.is_dir()  # what it holds is judged by itself
    if name not in ours or not entry.is_file():
        return False
    if ours[name] is not None:
        return bool(content_hash(entry) == ours[name])
    # Without a hash, whatever a person could have edited may have been.
    same = successor.is_file() and content_hash(entry) == content_hash(successor)
    return same or entry.suffix in _OPAQUE
