"""`spacy project run all`, from a copy of the template."""

import json
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import spacy
from spacy.tokens import DocBin
from weasel.cli.run import project_run
from weasel.util import load_project_config, split_command

from spacy_distsem.cli import step
from spacy_distsem.commands.project import (
    copy_template,
    record_fingerprint,
    run_workflow,
    write_sample,
)
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle

WORK = r"results\all of them"


def system(*, windows):
    return mock.patch("weasel.util.commands.is_windows", windows)


def run(folder, name, *values, windows=True):
    """What `distsem project run` prints, with the arguments split as on Windows or elsewhere."""
    program = (
        "import sys, typer, weasel.util.commands; from spacy_distsem.cli.project import run; "
        f"weasel.util.commands.is_windows = {windows}; typer.run(run)"
    )
    command = [sys.executable, "-u", "-c", program, name, *values, "--folder", folder]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lines(folder, *, windows, **variables):
    """Each step's commands, as `step` understands them."""
    overrides = {f"vars.{name}": value for name, value in variables.items()}
    commands = load_project_config(folder, overrides=overrides)["commands"]
    with system(windows=windows):
        return {
            each["name"]: [step.as_meant(split_command(line)[3:]) for line in each["script"]]
            for each in commands
        }


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project") / "My Documents"
    copy_template(folder)
    terms = Path(r"Zoë's lists\new terms.csv")
    (folder / terms).parent.mkdir(exist_ok=True)
    (folder / "corpus/network.csv").rename(folder / terms)
    few = ["nonce2vec_trials=4", "word2vec_trials=2", f"terms={terms}", f"work={WORK}"]
    return folder, few, run(folder, "all", *few)


def test_it_prints_the_settings_and_ends_with_the_results(project):
    folder, _, printed = project
    assert "; k: 10;" in printed
    assert "report.html" in printed.rpartition("= report-all =")[2]
    assert json.loads((folder / WORK / "evaluation.json").read_text())["accuracy"] > 0.7
    assert (folder / WORK / "en_distsem-0.0.0" / "setup.py").is_file()


def test_every_line_means_the_same_on_windows(tmp_path):
    copy_template(tmp_path)
    names = load_project_config(tmp_path)["vars"]
    spaced = {name: f"Zoë's {name}" for name in names}
    for variables in ({}, spaced, {"encoding": None, "terms": "", "background": ""}):
        here = lines(tmp_path, windows=False, **variables)
        assert lines(tmp_path, windows=True, **variables) == here
        assert ("--encoding" in here["extract"][0]) == (variables is spaced)
    commands = load_project_config(tmp_path, overrides={"vars.corpus": "", "vars.terms": ""})
    paths = [path for each in commands["commands"] for path in each.get("deps", [])]
    assert not [path for path in paths if path == "/" or "," in path]


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("query", ['"quite"', r'"un\S+" @[pos="ADJ"] "day"'])
def test_a_query_keeps_its_own_quotation_marks(windows, query):
    with system(windows=windows):
        arguments = split_command(f""""extract" "my texts" --query '{query}' --encoding "" -o x""")
    assert step.as_meant(arguments) == ["extract", "my texts", "--query", query, "-o", "x"]


def test_spacy_itself_runs_a_step_in_the_given_encoding(tmp_path):
    copy_template(tmp_path)
    (tmp_path / "my text.txt").write_text("Это был очень холодный день.", "cp1251")
    (tmp_path / "q.txt").write_text('"очень" @[]', "cp1251")
    given = {"corpus": "my text.txt", "queries": "q.txt", "encoding": "cp1251", "lang": "ru"}
    for name in ("settings", "extract"):
        project_run(tmp_path, name, overrides={f"vars.{k}": v for k, v in given.items()})
    assert ",холодный," in (tmp_path / "results/all/hits.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("value", "message"), [("work=", "work is empty"), ("corpus=my\texts", "backslash")]
)
def test_a_variable_that_would_mislead_is_refused(distsem, value, message):
    assert message in distsem("project", "settings", value, "--watch", "corpus", "-o", "x").err


def test_a_misspelt_variable_is_refused(tmp_path):
    copy_template(tmp_path)
    with pytest.raises(DistsemError, match="corpsu"):
        run_workflow(tmp_path, "all", {"corpsu": "texts"})


def test_a_report_by_hand_is_on_the_last_workflow_alone(tmp_path):
    (tmp_path / "leftover.json").touch()
    with pytest.raises(SystemExit, match="No workflow has finished"):
        step.main(["report", str(tmp_path), "-o", "page.html"])
    with mock.patch.object(step.app, "main") as command:
        for names in (["hits.csv", "leftover.json"], ["hits.csv"], []):
            step.main(["report", str(tmp_path), *names, "-o", "page.html"])
    assert command.call_args.args[0][:4] == [
        "report",
        str(tmp_path / "hits.csv"),
        "-o",
        "page.html",
    ]


def test_the_pipeline_tags_as_the_corpus_was_tagged(project):
    work = project[0] / WORK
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
    table = folder / WORK / "hit_classes/classes.csv"
    heading = table.read_text("utf-8").splitlines()[1]
    renamed = heading.replace(heading.split(",")[1], "my name")
    table.write_text(table.read_text("utf-8").replace(heading, renamed), "utf-8")
    assert "Skipping" in run(folder, "cluster-hits", *few)
    assert "Skipping" not in run(folder, "annotate-hits", *few, windows=False)
    assert "my name" in (folder / WORK / "tagged.csv").read_text("utf-8")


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


@pytest.mark.parametrize("workflow", ["all", "terms", "terms-without-network", "datasets"])
def test_a_workflow_reports_on_all_its_own_outputs_and_no_others(tmp_path, workflow):
    copy_template(tmp_path)
    config = load_project_config(tmp_path)
    commands = {command["name"]: command for command in config["commands"]}
    _, *steps, report = (commands[name] for name in config["workflows"][workflow])
    made = {path.removesuffix("/distsem.json") for s in steps for path in s.get("outputs", [])}
    _, work, *names = lines(tmp_path, windows=False)[report["name"]][0]
    reported = {f"{work}/{name}" for name in names[: names.index("--space")]}
    assert reported == made - set(commands["package"]["outputs"])


def test_own_terms_are_never_scored_on_the_samples_network(tmp_path):
    copy_template(tmp_path)
    (words,) = lines(tmp_path, windows=False, terms="Zoë's terms.csv")["evaluate"]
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
