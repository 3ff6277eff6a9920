"""What every public function returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Self, TypeVar

from spacy_distsem.core.results import Record, record_path

T = TypeVar("T")


@dataclass(kw_only=True, repr=False, eq=False)
class Result(Record, Generic[T]):
    """A record of the run, and in `value` what it made: a space, classes or a data frame."""

    value: T

    def keep_with(self, output: str | Path | None) -> Self:
        """Note an output that has been written, and save the record with it for `report`."""
        if output is not None:
            self.outputs.insert(0, str(output))
            self.save(record_path(output))
        return self

    def keep_as(self, output: str | Path | None) -> Self:
        """Save the record itself as the output, for commands that make nothing else."""
        if output is not None:
            self.outputs.insert(0, str(output))
            self.save(output)
        return self

    def _repr_html_(self) -> str:
        from spacy_distsem.reporting.notebook import notebook_html

        return notebook_html(self)
