"""Training against gensim and rsparse, peak memory, vector files, and the built-in space.

Usage: python benchmarks/vectors.py PART --data DIR
`glove` needs R with rsparse (conda-forge's r-rsparse).
"""

import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import argument_parser, run_command, timed
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath

from spacy_distsem import Space, evaluate_analogy, evaluate_similarity, export, load_space, train
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.training.cooccurrence import count_cooccurrences
from spacy_distsem.training.glove import train_glove
from spacy_distsem.training.methods import train_space
from spacy_distsem.training.settings import Settings
from spacy_distsem.training.vocabulary import rank_words
from spacy_distsem.vectors.loading import BUILT_IN

DIM = 100
X_MAX = 10
GLOVE_EPOCHS = 3
RSPARSE = """
suppressMessages(library(rsparse)); lgr::get_logger("rsparse")$set_threshold("error")
given <- as.integer(commandArgs(TRUE)); cells <- given[1]; words <- given[2]; set.seed(0)
x <- new("dgTMatrix", i = readBin("word", "integer", cells), j = readBin("context", "integer",
  cells), x = readBin("count", "double", cells, size = 4), Dim = c(words, words))
model <- GloVe$new(rank = given[3], x_max = given[4], learning_rate = 0.15)
# The epochs alone are timed, without the conversions and checks before them.
spent <- began <- 0
suppressMessages(trace("cpp_glove_partial_fit", quote(began <<- proc.time()[3]), print = FALSE,
  exit = quote(spent <<- spent + proc.time()[3] - began), where = asNamespace("rsparse")))
w <- model$fit_transform(x, n_iter = given[5], n_threads = given[6])
writeBin(c(spent, t(w), model$components, model$bias_i, model$bias_j), "fitted")
"""


def wikipedia(arguments, parts):
    return sorted((arguments.data / "wikipedia").iterdir())[: arguments.parts or parts]


def ranked_text(arguments, parts):
    return rank_words(open_corpus(wikipedia(arguments, parts)).read_keyed(), min_count=5)


def quality(space, arguments):
    sets = {"MEN": arguments.data / "gold/men.txt", "SimLex": datapath("simlex999.txt")}
    scores = {name: evaluate_similarity(space, data=path).figures for name, path in sets.items()}
    return ", ".join(f"{name} {figures['spearman']:.3f}" for name, figures in scores.items())


def skipgram(arguments, folder):
    """Training alone, from text that each has already indexed, at gensim's default settings."""
    text = ranked_text(arguments, parts=2)
    words = np.array(text.words, object)[text.ids]
    lines = (" ".join(words[start:end]) + "\n" for start, end in pairwise(text.sentence_offsets))
    corpus = str(folder / "corpus.txt")
    Path(corpus).write_text("".join(lines), encoding="utf-8")
    shared = {"window": 5, "epochs": 3, "negative": 5, "sample": 1e-3, "min_count": 5}
    settings = Settings(method="skipgram", dim=DIM, learning_rate=0.025, **shared)
    train(datapath("lee_background.cor"), epochs=1)  # Compiles the kernels.
    print(f"{len(text.ids):,} words, {settings}")
    for threads in (1, 2):
        space, ours = timed(train_space, text, settings, threads=threads, seed=0)
        model = Word2Vec(vector_size=DIM, sg=1, alpha=0.025, workers=threads, **shared)
        model.build_vocab(corpus_file=corpus)
        _, theirs = timed(
            model.train, corpus_file=corpus, total_words=len(words), epochs=settings.epochs
        )
        print(f"{threads} thread(s): {theirs / ours:.1f}x")
        print(f"  ours   {ours:5.1f} s, {quality(space, arguments)}")
        print(f"  gensim {theirs:5.1f} s, {quality(model.wv, arguments)}")


def glove_loss(cells, words, contexts, word_biases, context_biases):
    """Half the mean weighted squared error of a finished model, on every tenth cell."""
    word, context, count = (cells[name][::10] for name in cells.dtype.names)
    fitted = np.einsum("ij,ij->i", words[word], contexts[context])
    errors = fitted + word_biases[word] + context_biases[context] - np.log(count)
    return np.mean(np.minimum(count / X_MAX, 1) ** 0.75 * errors**2) / 2


def glove(arguments, folder):
    """The same cells, rate and weighting. rsparse gets them shuffled, as GloVe asks."""
    text = ranked_text(arguments, parts=1)
    with count_cooccurrences(text, window=10, threads=1, seed=0) as counts:
        cells = np.concatenate(counts.strips)
    cells = cells[np.random.default_rng(0).permutation(len(cells))]
    for name in cells.dtype.names:
        cells[name].copy().tofile(folder / name)
    (folder / "fit.R").write_text(RSPARSE)
    size = len(text.words)
    settings = {"dim": DIM, "x_max": X_MAX, "learning_rate": 0.15, "seed": 0}
    train_glove(counts, epochs=1, threads=1, **settings)  # Compiles the kernel.
    print(f"{len(cells):,} cells, {size:,} words, {GLOVE_EPOCHS} epochs")
    for threads in (1, 2):
        model, ours = timed(train_glove, counts, epochs=GLOVE_EPOCHS, threads=threads, **settings)
        given = map(str, [len(cells), size, DIM, X_MAX, GLOVE_EPOCHS, threads])
        subprocess.run(
            [arguments.rscript, "fit.R", *given], cwd=folder, check=True, stdout=subprocess.DEVNULL
        )
        (theirs,), vectors, biases = np.split(np.fromfile(folder / "fitted"), [1, -2 * size])
        their_loss = glove_loss(cells, *vectors.reshape(2, size, DIM), *biases.reshape(2, size))
        loss = glove_loss(
            cells, model.words, model.contexts, model.word_biases, model.context_biases
        )
        print(f"{threads} thread(s): {theirs / ours:.1f}x")
        print(f"  ours    {ours / GLOVE_EPOCHS:5.2f} s an epoch, loss {loss:.4f}")
        print(f"  rsparse {theirs / GLOVE_EPOCHS:5.2f} s an epoch, loss {their_loss:.4f}")


def memory(arguments, folder):
    """The whole command on all of the text, with its defaults but for one epoch."""
    for method in ("skipgram", "glove"):
        options = ["--method", method, "--epochs", 1, "-o", folder / method]
        print(f"{method}: {run_command('train', *wikipedia(arguments, None), *options)}")


def methods(arguments, folder):
    """What the default settings give on a small corpus."""
    for method in ("skipgram", "glove", "ppmi", "lsa"):
        result, seconds = timed(train, wikipedia(arguments, 1), method=method)
        words = result.figures["words"]
        print(f"{method}: {words:,} words, {seconds:.1f} s, {quality(result.value, arguments)}")


def files(arguments, folder):
    """Writing and reading 30,000 vectors of the built-in space."""
    english = load_space("en")
    space = Space(english.words[:30_000], english.vectors[:30_000])
    for name, binary in (("v.vec", False), ("v.bin", True)):
        path = str(folder / name)
        _, write = timed(export, space, output=path)
        _, read = timed(load_space, path)
        keyed, their_read = timed(KeyedVectors.load_word2vec_format, path, binary=binary)
        _, their_write = timed(keyed.save_word2vec_format, path, binary=binary)
        print(f"{name}: reading {read:.2f} s (gensim {their_read:.2f} s)", end=", ")
        print(f"writing {write:.2f} s (gensim {their_write:.2f} s)")


def english(arguments, folder):
    """The built-in space, loaded in a new process."""
    code = "import time; start = time.perf_counter(); from spacy_distsem import load_space\n"
    code += "load_space('en').index; print(time.perf_counter() - start)"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3))
    size = sum(file.stat().st_size for file in BUILT_IN.rglob("*") if file.is_file())
    print(f"{load_space('en')}, {size / 1e6:.1f} MB, imported and loaded in {seconds:.2f} s")
    print(quality("en", arguments))
    print(evaluate_similarity("en", data=datapath("wordsim353.tsv")).summary[0], "(WordSim-353)")
    print(evaluate_analogy("en", data=datapath("questions-words.txt")).value.round(3))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (skipgram, glove, memory, methods, files, english)}
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--parts", type=int, help="how many Wikipedia files, of 2M words each")
    parser.add_argument("--rscript", default="Rscript")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments, Path(scratch))
