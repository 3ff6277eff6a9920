"""A methods paragraph for a paper, with citations, settings, versions and input hashes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import pandas as pd

from spacy_distsem.core.results import Record
from spacy_distsem.reporting.references import REFERENCES
from spacy_distsem.terms.register import RANKED_APART

_TSNE = "Barnes-Hut t-SNE (van der Maaten and Hinton 2008; van der Maaten 2014)"
_METHODS = {
    "skipgram": "skip-gram with negative sampling (Mikolov et al. 2013b)",
    "word2vec": "gensim's skip-gram (Mikolov et al. 2013b)",
    "cbow": "gensim's continuous bag of words (Mikolov et al. 2013a)",
    "fasttext": "fastText (Bojanowski et al. 2017)",
    "glove": "GloVe (Pennington et al. 2014)",
    "ppmi": "positive pointwise mutual information, reduced by SVD (Levy et al. 2015)",
    "lsa": "latent semantic analysis (Deerwester et al. 1990)",
    "nonce2vec": "Nonce2Vec (Herbelot and Baroni 2017)",
    "alacarte": "à la carte embedding (Khodak et al. 2018)",
    "additive": "the sum of their context words' vectors (Lazaridou et al. 2017)",
    "blend": "a blend of an estimate from their contexts (after Khodak et al. 2018) with general "
    "usage, which is the background's vectors for their own words or for words spelt like them",
}
_WITHOUT_REGISTER = (
    "In listing learned terms' neighbours, the direction that any word of the corpus would take "
    "on, estimated from random contexts, was first taken out of their vectors, and the terms were "
    "ranked apart from the background's words."
)
# These are in the sentence already, or do not bear on the result. The page lists them elsewhere.
_UNSAID = {
    "method",
    "by",
    "against",
    "encoding",
    "sheet",
    "node_words",
    "threads",
    "processes",
    "table",
    "suggestions",
}
_PLAIN = (("lang", "en"), ("min_confidence", 0), ("preset", "words"))
_LIBRARIES = {"spacy": "spaCy", "numpy": "NumPy", "python": "Python"}
_HASH_DIGITS = 12


@dataclass(frozen=True)
class Methods:
    """A paragraph on what was done, one on software and inputs, and the works that they cite."""

    paragraphs: list[str]
    references: list[str]


def methods(records: Sequence[Record], *, own_maps: Sequence[Mapping[str, object]] = ()) -> Methods:
    """Describe the runs. `own_maps` holds the settings of maps that the report made itself."""
    sentences = []
    for record in records:
        describe = _SENTENCES.get(record.command, f"We ran distsem {record.command}")
        sentence = describe if isinstance(describe, str) else describe(record)
        sentences.append(sentence + _settings(record.settings))
        sentences += [_WITHOUT_REGISTER] * (RANKED_APART in record.summary)
    sentences += [
        f"{str(each['by']).capitalize()}s were mapped with {_TSNE}{_settings(each)}"
        for each in own_maps
    ]
    provenance = [_software(records)]
    if any("en" in _spaces(each) for each in (*own_maps, *(r.settings for r in records))):
        provenance.append("The space “en” is the package's own, trained on English Wikipedia.")
    hashes = [
        f"{name} ({digest[:_HASH_DIGITS]})"
        for record in records
        for name, digest in record.inputs.items()
    ]
    if hashes:
        names = ", ".join(dict.fromkeys(hashes))
        provenance.append(f"The inputs, with the start of each one's SHA-256 hash, were {names}.")
    paragraph = " ".join(dict.fromkeys(sentences))
    cited = [work for words, work in REFERENCES.items() if words in paragraph]
    return Methods([*filter(None, [paragraph]), " ".join(provenance)], cited)


def _spaces(settings: Mapping[str, Any]) -> list[object]:
    return [settings.get("space"), settings.get("background"), *settings.get("spaces", ())]


def _software(records: Sequence[Record]) -> str:
    versions: dict[str, dict[str, None]] = {}
    for record in records:
        for name, version in record.versions.items():
            versions.setdefault(name, {})[version] = None
    own = " and ".join(versions.pop("spacy-distsem", [metadata.version("spacy-distsem")]))
    others = [f"{_LIBRARIES.get(name, name)} {' and '.join(v)}" for name, v in versions.items()]
    return f"We used spacy-distsem {own}" + (f" ({', '.join(others)})." if others else ".")


def _settings(settings: Mapping[str, object]) -> str:
    said = {
        name: value
        for name, value in settings.items()
        if name not in _UNSAID
        and not name.endswith("_column")
        and _is_set(value)
        and (name, value) not in _PLAIN
    }
    return f" [{_spelt(said)[1:-1]}]." if said else "."


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value not in ("", [], {}, ())


def _spelt(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{str(key).replace('_', ' ')}: {_spelt(item)}" for key, item in value.items())
        return f"({'; '.join(pairs)})"
    if isinstance(value, list | tuple):
        return ", ".join(map(_spelt, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def _method(record: Record) -> str:
    method = str(record.settings.get("method"))
    if method == "word2vec" and record.command != "train":
        method = "skipgram"  # `learn` and `tune` run our own trainer, not gensim's.
    return _METHODS.get(method, method)


def _tune(record: Record) -> str:
    sentence = (
        f"The settings of {_method(record)} were tuned on pseudo-terms, each of which merges the "
        "contexts of two real terms (Meyer et al. 2019)"
    )
    if record.settings.get("objective") == "paper":
        return f"{sentence}, by each one's cosine with the midpoint of its two terms"
    return (
        f"{sentence}. In place of that paper's objective, settings were scored by how well the "
        "learned vectors recover hidden background vectors' similarities to landmark words"
    )


def _extract(record: Record) -> str:
    layers = {"pos_source": "parts of speech", "lemma_source": "lemmas"}
    guessed = [name for key, name in layers.items() if record.figures.get(key) == "WordNet"]
    return "Hits were retrieved with corpus queries" + bool(guessed) * (
        f", with {' and '.join(guessed)} estimated from WordNet (Miller 1995)"
    )


def _cluster(record: Record) -> str:
    chosen = "" if record.settings.get("k") else ", a number chosen from the data"
    return (
        f"{record.settings['by'].capitalize()}s were grouped by their vectors (Desagulier 2019) "
        f"into {record.figures['k']} classes{chosen}, by the consensus of many k-means runs (Fred "
        "and Jain 2005) on a spectral embedding of their nearest-neighbour graph (Ng et al. 2002)"
    )


def _annotate(record: Record) -> str:
    kept = "; rows that had been coded kept their labels" * ("label_column" in record.settings)
    if "by" in record.settings:
        return f"{_cluster(record)}, and the data were tagged with them{kept}"
    if record.settings.get("classes") == "supersenses":
        return (
            "Nouns and verbs were tagged with WordNet's supersenses (Miller 1995), chosen for each "
            "use by its part of speech, its word's vector and its context; words that WordNet "
            f"lacks took the vote of the nearest words that it lists{kept}"
        )
    return f"The data were tagged with classes that had been fitted before{kept}"


def _teach(record: Record) -> str:
    figures = record.figures
    if "coded_rows" not in figures:
        return "Classes were taken from a lexicon, and extended to other words by their vectors"
    clues = ["each word's vector, spelling and context"]
    clues += ["WordNet (Miller 1995)"] * (record.settings.get("lang") == "en")
    clues += ["an encoder's token vectors"] * bool(record.settings.get("encoder"))
    clues += ["a lexicon"] * bool(record.settings.get("lexicon"))
    sentence = (
        f"An ensemble of classifiers was trained on {figures['coded_rows']:,} coded rows in "
        f"{figures['k']} classes, drawing on {' and on '.join(clues)}"
    )
    if figures.get("accuracy") is not None:
        scored = "all coded rows"
        if figures["scored_on"] != scored:
            scored = f"the {figures['scored_rows']:,} rows that had been drawn at random"
        low, high = figures["accuracy_interval"]
        sentence += (
            f". On {scored}, its cross-validated accuracy was {figures['accuracy']:.2f} (95% "
            f"interval {low:.2f} to {high:.2f}), against {figures['baseline']:.2f} for each word's "
            "commonest label"
        )
        if pd.notna(figures["kappa"]):
            sentence += f", and κ (Cohen 1960) was {figures['kappa']:.2f}"
    return sentence


def _neighbors(record: Record) -> str:
    sentence = (
        "Nearest neighbours were ranked by cosine, and plotted by the principal components of "
        "their cosine matrix (Desagulier 2019)"
    )
    return sentence + ("runs" in record.settings) * (
        ". A neighbour's stability is the share of retrainings on bootstrap samples of the corpus "
        "that kept it"
    )


def _senses(record: Record) -> str:
    if record.settings["encoder"]:
        how = (
            "clustering an encoder's vectors for each word's uses with Ward's method (Ward 1963), "
            "or failing that by halving its uses' context vectors with 2-means"
        )
    else:
        how = "repeatedly halving the context vectors of each word's uses with 2-means"
    return f"Senses were induced by {how}, keeping only groups that lay clearly apart"


def _phrases(record: Record) -> str:
    if "threshold" in record.settings:
        sentence = "Multiword expressions were discovered by their normalised pointwise mutual "
        sentence += "information, and scored for association"
    else:
        sentence = "Multiword expressions from a list were scored for association"
    return sentence + bool(record.settings["space"]) * (
        ". Their compositionality is the cosine between the vector of their contexts and the "
        "weighted sum of their words' vectors"
    )


def _analyze(record: Record) -> str:
    parts = []
    if "map" in record.tables:
        parts.append(f"{record.settings['by'].capitalize()}s were mapped with {_TSNE}")
    if len(tests := record.tables["tests"]):
        parts.append(
            f"The classes were related to {', '.join(tests['column'])} by correspondence analysis "
            "(Greenacre 2017) and by a χ² permutation test. To allow for recurring words, each "
            "word's rows were weighted by the inverse of their design effect (Kish 1965), and "
            "classes were permuted among words of similar frequency; cells were judged against the "
            "largest residual of each permutation (Westfall and Young 1993)"
        )
    return ". ".join(parts) or "We ran distsem analyze"


def _agreement(record: Record) -> str:
    weighted = " and weighted κ (Cohen 1968)" * ("weighted_kappa" in record.figures)
    return (
        f"Agreement on {record.figures['rows']:,} rows was measured by κ (Cohen 1960){weighted} "
        "with a large-sample interval (Fleiss et al. 1969), the adjusted Rand index (Hubert and "
        "Arabie 1985) and the V-measure (Rosenberg and Hirschberg 2007)"
    )


_SENTENCES: dict[str, str | Callable[[Record], str]] = {
    "extract": _extract,
    "cluster": _cluster,
    "annotate": _annotate,
    "teach": _teach,
    "analyze": _analyze,
    "evaluate agreement": _agreement,
    "train": lambda record: f"Word vectors were trained with {_method(record)}",
    "check": "The vectors were checked for faults",
    "export": "The vectors were exported",
    "neighbors": _neighbors,
    "evaluate similarity": "Cosines were compared with human ratings by Spearman's ρ",
    "evaluate analogy": "The vectors were scored on analogy questions (Mikolov et al. 2013a)",
    "characterize": "Candidate corpora were ranked by how closely the deciles of their context "
    "features match those of the target corpus (Meyer et al. 2019)",
    "tune": _tune,
    "learn": lambda record: f"Vectors for the terms were learned with {_method(record)}",
    "evaluate network": "Term vectors were scored by how often a term is nearer to one of its own "
    "cluster in the network than to one of another (Meyer et al. 2019)",
    "evaluate definitions": lambda record: (
        f"Vectors for words were learned from one sentence each with {_method(record)}, and scored "
        "on the definitional task (Herbelot and Baroni 2017)"
    ),
    "evaluate chimeras": lambda record: (
        f"Vectors for words were learned from a few sentences with {_method(record)}, and scored "
        "on the chimera task (Lazaridou et al. 2017)"
    ),
    "senses": _senses,
    "phrases": _phrases,
    "compare": lambda record: (
        f"Each term's uses were compared by {record.settings['by']}, from their vectors in "
        f"context, with a permutation test over {' and '.join(record.figures['resampled_by'])} and "
        "a correction for the false discovery rate (Benjamini and Hochberg 1995)"
    ),
}
