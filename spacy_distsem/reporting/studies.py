"""Runs grouped into studies: each has the steps that build on one another."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy_distsem.reporting.lineage import TABLE_SUFFIXES, Step

# Trained vectors are the subject of these commands. For the others they are only a tool.
_ABOUT_VECTORS = ("check", "export", "neighbors", "evaluate similarity", "evaluate analogy")


@dataclass(frozen=True, eq=False)
class Study:
    """Its steps, each after those that it builds on, and those of them that give its answers."""

    steps: list[Step]
    conclusions: list[Step]


def group_studies(steps: Sequence[Step], order: Sequence[str]) -> list[Study]:
    """Where lineage leaves it open, steps and studies follow the `order` of their commands."""
    steps = sorted(steps, key=lambda step: order.index(step.record.command))
    before = {step: [each for each in steps if _builds_on(step, each)] for step in steps}
    ordered: list[Step] = []
    seen = set()

    def place(step: Step) -> None:
        if step not in seen:
            seen.add(step)
            for earlier in before[step]:
                place(earlier)
            ordered.append(step)

    groups: list[list[Step]] = []
    for step in steps:
        place(step)
    for step in ordered:
        linked = [g for g in groups if any(o in before[step] or _shares(step, o) for o in g)]
        groups = [group for group in groups if group not in linked]
        groups.append([each for each in ordered if each is step or any(each in g for g in linked)])
    groups.sort(key=lambda group: ordered.index(group[0]))
    return [Study(group, _conclusions(group, before)) for group in groups]


def _builds_on(step: Step, earlier: Step) -> bool:
    match earlier.record.command, step.record.command:
        case "characterize", "tune":
            return step.main_input[1] in earlier.record.inputs.values()
        case "train", command if command not in _ABOUT_VECTORS:
            return False
    return earlier in step.parents


def _shares(step: Step, other: Step) -> bool:
    """Whether two runs are about one table, or about two versions of it."""
    name, digest = step.main_input
    is_table = name.lower().endswith(TABLE_SUFFIXES) and not name.lower().endswith(".txt")
    replaced = other in step.successors or step in other.successors
    return replaced or (is_table and digest == other.main_input[1])


def _conclusions(steps: list[Step], before: dict[Step, list[Step]]) -> list[Step]:
    """The steps that nothing builds on, tests first. A tagging is as good as its classes."""
    last = [step for step in steps if not any(step in before[other] for other in steps)]
    taggings = [step for step in last if step.record.command == "annotate"]
    classes = [
        step
        for step in steps
        if step.record.command in ("cluster", "teach") and any(step in before[t] for t in taggings)
    ]
    return [*(step for step in last if step not in taggings), *classes, *taggings] or steps[-1:]
