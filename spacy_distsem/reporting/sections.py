"""One run's part of a report."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from spacy_distsem.core.wording import counted, listed
from spacy_distsem.reporting.figures import Figure, file_stem, table_of
from spacy_distsem.reporting.lineage import Step
from spacy_distsem.reporting.methods import joined


@dataclass(frozen=True, eq=False)
class Section:
    """A run, with the title, methods, figures and notes on tables that its command gives it."""

    step: Step
    title: str
    methods: str
    figures: list[Figure]
    notes: Mapping[str, str]

    @property
    def question(self) -> str:
        """What was asked. A record of format version 1 does not say."""
        name = self.step.main_input[0]
        return self.step.record.question or (f"{self.title}: {name}" if name else self.title)

    @property
    def findings(self) -> list[str]:
        """The answers, with the queries or the classes that they are about."""
        record = self.step.record
        # Format version 1 does not tell answers from details.
        found = list(record.answers if record.question else record.summary)
        if record.command == "extract":
            queries = record.settings["queries"]
            found += [
                f"{name}: {counted(hits, 'hit')} of {queries[name]}"
                for name, hits in record.tables["hits"][["construction", "hits"]].to_numpy()
                if name in queries
            ]
            if len(nodes := record.tables["commonest_nodes"].head(5)):
                found.append(f"Found most often: {_with_counts(nodes)}.")
        is_repeat = any(parent.record.command == "cluster" for parent in self.step.parents)
        if "uses" in (classes := table_of(record, "classes")) and len(classes) and not is_repeat:
            largest = classes.nlargest(3, "uses")[["class", "uses"]]
            found.append(f"The classes with the most uses: {_with_counts(largest)}.")
        return found

    @property
    def warning(self) -> str:
        """Why it is out of date, or ""."""
        if not self.step.changed:
            return ""
        return (
            f"Out of date: {listed(self.step.changed)} changed after `{self.step.record.command}` "
            "read it, so this result is about an earlier version. Run that again."
        )

    @property
    def answer(self) -> str:
        """The gist of the findings."""
        record = self.step.record
        lines = record.answers if record.question else record.summary
        return " ".join(["(Out of date)"] * bool(self.warning) + lines[:2])

    @property
    def paper(self) -> str:
        """The methods, with what happened to the files afterwards."""
        text = self.methods + f" We then edited the {self.step.edited}." * bool(self.step.edited)
        return f"[{self.warning}] {text}" if self.warning else text


def _with_counts(table: pd.DataFrame) -> str:
    return joined(f"“{name}” ({count:,})" for name, count in table.to_numpy())


def named_apart(sections: Collection[Section]) -> Iterator[list[Figure]]:
    """Each section's figures. Those that share a title or a file name get their output's name."""
    titles = Counter(figure.title for section in sections for figure in section.figures)
    names = Counter(figure.name for section in sections for figure in section.figures)
    for number, section in enumerate(sections, 1):
        output = section.step.record.output_name
        is_own = [each.step.record.output_name for each in sections].count(output) == 1
        mark = output if output and is_own else f"{output} {number}".strip()
        yield [
            replace(
                figure,
                title=figure.title + f" ({mark})" * (titles[figure.title] > 1),
                name=file_stem(mark, figure.name) if names[figure.name] > 1 else figure.name,
            )
            for figure in section.figures
        ]
