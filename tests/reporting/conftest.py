"""One small study, with markup wherever a user's text can stand."""

import base64
import gzip
import json
import os
import re
import shutil
from types import SimpleNamespace

import pandas as pd
import pytest

import spacy_distsem as distsem

MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>"
KINDS = {
    "weather": "cold hot warm chilly humid rainy windy snowy sunny cloudy foggy stormy",
    "food": "tasty salty sweet sour spicy bitter juicy crispy creamy delicious savory bland",
    "person": "kind rude polite honest cruel brave shy proud humble selfish generous clever",
}


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The results of annotate and analyze, in a folder."""
    folder = tmp_path_factory.mktemp("study")
    rows = [
        (f"{opening} a {degree}", word, f"{kind}, I thought", degree)
        for opening, degree in (("It was", "quite"), ("=Never", "rather"), ("What", "very"))
        for kind, words in KINDS.items()
        for word in words.split()
    ]
    hits = pd.DataFrame(rows, columns=["left", "node", "right", "construction"])
    hits["id"] = [f"{number:03}" for number in range(len(hits))]
    hits[f"a.b[0] \"'\\ {MARKUP}"] = [MARKUP, "__proto__", "plain"] * 36
    hits.to_csv(folder / "hits.csv", index=False)
    tagged = folder / "results" / "<script>window.ran=1<script>.csv"
    distsem.annotate(folder / "hits.csv", output=tagged, k=3)
    distsem.analyze(tagged, output=folder / "results" / "analysis", against=hits.columns[[3, 5]])
    return SimpleNamespace(results=folder / "results", tagged=tagged, hits=hits, markup=MARKUP)


@pytest.fixture(scope="session")
def report(study):
    """The study's page."""
    path = study.results.parent / "report.html"
    distsem.report(study.results, output=path, title=study.markup, column="id")
    return path


@pytest.fixture(scope="session")
def find_browser():
    """The path of a browser, without which a test is skipped except in CI."""

    def find(*names):
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        return next(filter(None, map(shutil.which, names)), None) or missing(f"No {names[0]}")

    return find


@pytest.fixture
def unpack():
    """The data inside a report."""

    def read(html):
        packed = re.search(r'<script id="payload"[^>]*>([^<]*)', html)[1]
        return json.loads(gzip.decompress(base64.b64decode(packed)))

    return read
