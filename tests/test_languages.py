"""The whole workflow in French and in Russian, on sentences made from invented templates."""

import csv
import random
import unicodedata
from dataclasses import dataclass

import pytest


@dataclass
class Language:
    code: str
    encoding: str
    # Each group's words, and the sentences in which only they occur.
    groups: dict[str, tuple[str, list[str]]]
    term: str

    @property
    def group_of(self):
        return {word: name for name, (words, _) in self.groups.items() for word in words.split()}

    def text(self, seed):
        choose = random.Random(seed).choice
        sentences = [
            choose(templates).format(choose(words.split()))
            for _ in range(150)
            for words, templates in self.groups.values()
        ]
        first = next(iter(self.groups.values()))[1]
        sentences += [choose(first).format(self.term) for _ in range(10)]
        random.Random(seed).shuffle(sentences)
        return " ".join(sentences) + "\n"


FRENCH = Language(
    "fr",
    "cp1252",
    {
        "bête": (
            "chèvre bélier lièvre âne éléphant zèbre",
            ["Là-bas, ce {} broute près de l’étang.", "Déjà le {} effrayé galope à côté."],
        ),
        "mets": (
            "gâteau pâté crêpe bœuf café rôti",
            ["À midi, Zoé déguste son {} sucré.", "Même tiède, un {} salé régale l’hôte."],
        ),
    },
    "bête à cornes",
)
RUSSIAN = Language(
    "ru",
    "utf-16",
    {
        "зверь": (
            "ёж волк заяц лось медведь кабан",
            ["Дикий {} бежит через тёмный лес.", "Голодный {} рычит возле норы."],
        ),
        "еда": (
            "хлеб пирог суп сыр чай мёд",
            ["Вкусный {} стоит на столе.", "Свежий {} подают гостям к обеду."],
        ),
    },
    "бурый хищник",
)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def partition(pairs):
    """The sets of words that share a label."""
    found = {}
    for word, label in pairs:
        found.setdefault(label, set()).add(unicodedata.normalize("NFC", word))
    return sorted(map(sorted, found.values()))


@pytest.mark.parametrize("language", [FRENCH, RUSSIAN], ids=lambda language: language.code)
def test_the_workflow(distsem, tmp_path, language):
    def run(*arguments):
        return distsem(*arguments, "--lang", language.code, "--json").json

    group_of = language.group_of
    groups = partition(group_of.items())
    (tmp_path / "texts").mkdir()
    # As saved on Windows, and with the separate accents that macOS programs may write.
    (tmp_path / "texts/a.txt").write_text(language.text(3), language.encoding)
    (tmp_path / "texts/b.txt").write_text(unicodedata.normalize("NFD", language.text(4)), "utf-8")
    space = ("--space", "space")

    run("train", "texts", "--method", "ppmi", "--dim", 20, "-o", "space")
    query = '"' + "|".join(group_of) + '"'
    assert run("extract", "texts", "--query", query, "-o", "hits.csv")["hits"] == 600

    run("annotate", "hits.csv", *space, "--k", 2, "-o", "tagged.csv")
    rows = rows_of(tmp_path / "tagged.csv")
    assert partition((row["node"], row["distsem_class"]) for row in rows) == groups

    with (tmp_path / "coded.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["left", "node", "right", "label"])
        for row in rows[:80]:
            writer.writerow([row["left"], row["node"], row["right"], group_of[row["node"]]])
    run("teach", "coded.csv", *space, "-o", "taught")
    run("annotate", "texts", "--classes", "taught", "-o", "tagged.vrt")
    lines = unicodedata.normalize("NFC", (tmp_path / "tagged.vrt").read_text("utf-8")).splitlines()
    tags = [line.split("\t")[:2] for line in lines if line.partition("\t")[0] in group_of]
    assert len(tags) == 600
    assert all(label == group_of[word] for word, label in tags)
    assert run("extract", "tagged.vrt", "--query", query, "-o", "again.csv")["hits"] == 600

    (tmp_path / "terms.txt").write_text(language.term.upper(), "utf-8")
    run("learn", "texts", "--terms", "terms.txt", *space, "--method", "additive", "-o", "learned")
    nearest = distsem("neighbors", language.term, "--space", "learned", "-n", 25, "--json").json
    listed = [row["neighbor"] for row in next(iter(nearest["tables"].values()))]
    known = [word for word in listed if word in group_of]
    assert {group_of[word] for word in known[:3]} == {next(iter(language.groups))}
