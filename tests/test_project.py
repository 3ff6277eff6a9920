"""`spacy project run all`, from a copy of the template."""

import json
import shlex
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin
from weasel.util import load_project_config

from spacy_distsem.commands.project import copy_template, record_fingerprint, write_sample
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle


def run(folder, *arguments):
    command = [
        sys.executable,
        "-m",
        "spacy",
        "project",
        "run",
        arguments[0],
        folder,
        *arguments[1:],
    ]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project") / "My Documents"
    copy_template(folder)
    few = ["--vars.nonce2vec_trials", "4", "--vars.word2vec_trials", "2"]
    return folder, few, run(folder, "all", *few, "--vars.kk", "3")


def test_it_prints_the_settings_and_ends_with_the_results(project):
    folder, _, printed = project
    assert "  k: 10\n" in printed
    ending = printed.rpartition("= report =")[2]
    assert "background alone" in ending
    assert "results/report.html" in ending
    assert json.loads((folder / "results/all/evaluation.json").read_text())["accuracy"] > 0.7


def test_the_pipeline_tags_as_the_corpus_was_tagged(project):
    work = project[0] / "results" / "all"
    nlp = spacy.load(work / "pipeline")
    assert nlp("An alkali metal")[1]._.distsem_term == "alkali metal"
    stored = next(DocBin().from_disk(work / "corpus.spacy").get_docs(nlp.vocab))
    with nlp.select_pipes(disable="distsem_terms"):
        again = nlp(stored.text)
    tags = [{t.idx: t._.distsem_class for t in doc if t._.distsem_class} for doc in (stored, again)]
    assert len(tags[0]) > 100
    assert tags[0] == tags[1]


def test_only_the_steps_after_a_change_run_again(project):
    folder, few, _ = project
    table = folder / "results/all/hit_classes/classes.csv"
    heading = table.read_text("utf-8").splitlines()[1]
    renamed = heading.replace(heading.split(",")[1], "my name")
    table.write_text(table.read_text("utf-8").replace(heading, renamed), "utf-8")
    assert "Skipping" in run(folder, "cluster-hits", *few)
    assert "Skipping" not in run(folder, "annotate-hits", *few)
    assert "my name" in (folder / "results/all/tagged.csv").read_text("utf-8")


def test_the_fingerprint_follows_a_background(tmp_path):
    def fingerprint(content):
        (tmp_path / "vectors.txt").write_text(content)
        record_fingerprint(str(tmp_path / "vectors.txt"), tmp_path / "print")
        return (tmp_path / "print").read_text()

    assert fingerprint("a 1") == fingerprint("a 1") != fingerprint("a 2")


def test_the_fingerprint_follows_a_renamed_file(tmp_path):
    (text := tmp_path / "texts" / "a.txt").parent.mkdir()
    text.write_text("Words.")
    record_fingerprint(str(text.parent), tmp_path / "before")
    text.rename(text.with_name("b.txt"))
    record_fingerprint(str(text.parent), tmp_path / "after")
    assert (tmp_path / "before").read_text() != (tmp_path / "after").read_text()


@pytest.mark.parametrize("workflow", ["terms", "terms-without-network", "datasets"])
def test_a_workflow_reports_on_all_its_own_outputs_and_no_others(tmp_path, workflow):
    copy_template(tmp_path)
    config = load_project_config(tmp_path)
    commands = {command["name"]: command for command in config["commands"]}
    _, *steps, report = (commands[name] for name in config["workflows"][workflow])
    made = {path.removesuffix("/distsem.json") for s in steps for path in s.get("outputs", [])}
    assert {w for w in shlex.split(report["script"][0]) if w.startswith("results/all")} == made


def test_own_terms_are_never_scored_on_the_samples_network(tmp_path):
    copy_template(tmp_path)
    config = load_project_config(tmp_path, overrides={"vars.terms": "Zoë's terms.csv"})
    words = shlex.split(next(c for c in config["commands"] if c["name"] == "evaluate")["script"][0])
    assert words[words.index("--network") + 1] == "Zoë's terms.csv"


def test_no_output_replaces_a_project(tmp_path):
    copy_template(tmp_path)
    with pytest.raises(DistsemError, match="did not write"):
        Bundle("space").save(tmp_path)


def test_own_texts_in_place_of_the_sample_stay_alone(tmp_path):
    for name in ("corpus", "candidates"):
        (tmp_path / name).mkdir()
    (tmp_path / "corpus" / "mine.txt").write_text("Words.")
    write_sample(tmp_path)
    assert [path.name for path in (tmp_path / "corpus").iterdir()] == ["mine.txt"]
