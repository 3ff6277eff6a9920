"""Train a sense encoder as a low-rank change to a BERT, RoBERTa or XLM-R model on the hub.

    pip install torch transformers nltk pandas scikit-learn
    python -m nltk.downloader -d nltk_data semcor wordnet omw-1.4 framenet_v17  # then unzip them
    python scripts/sense_encoder/prepare.py nltk_data dictionary_senses.jsonl.xz corpus
    python scripts/sense_encoder/train.py corpus run
    python scripts/sense_encoder/export.py corpus run en.safetensors
    python scripts/sense_encoder/score.py en.safetensors --data DIR

It runs on a CPU, and is some four times faster on one with bfloat16 instructions. To resume, give
the same command again.
"""

import argparse
import math
import time
from dataclasses import replace
from pathlib import Path

import held_out
import numpy as np
import torch
from batches import Batches
from data import INVENTORIES, Corpus, Sentence
from losses import LOSSES, Objective
from model import Pieces, SenseEncoder

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_SECONDS = 300
# Shares of the run.
WARM_UP = 0.03
DECAY = 0.8
HEAD_RATE = 1e-3
STARTING_SAMPLE = 300


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpus", help="the folder that prepare.py wrote")
    add("run", help="a folder for the checkpoint")
    add("--base", default="google-bert/bert-base-uncased", help="a model on the hub")
    add("--revision", help="the base's commit; the latest if not given")
    add("--layers", type=int, default=12, help="how many of the base's layers to keep")
    add("--trained-layers", type=int, default=8, help="how many of those to change, from the top")
    add("--rank", type=int, default=60)
    add("--context-words", type=int, default=16, help="on each side of a use")
    add("--steps", type=int, default=3000)
    add("--minutes", type=float, default=math.inf, help="hurry the schedule to end in this time")
    add("--batch", type=int, default=48, help="sentences in a step")
    add("--rate", type=float, default=5e-4)
    add("--masking", type=float, default=0.12, help="the share of drawn words that are hidden")
    add("--mix", type=float, nargs=3, default=[0.45, 0.3, 0.25], metavar=INVENTORIES)
    add("--weights", type=float, nargs=5, default=[1, 0.5, 0.5, 1, 0.5], metavar=LOSSES)
    add("--scored-words", type=int, nargs=3, default=[60, 110, 40], metavar=INVENTORIES)
    add("--seed", type=int, default=0)
    add("--threads", type=int, default=1)
    return parser.parse_args()


def build(options: argparse.Namespace, corpus: Corpus) -> tuple[SenseEncoder, Objective]:
    encoder = SenseEncoder(options.base, options.revision, options.layers).halve_precision()
    encoder.adapt(options.trained_layers, options.rank)
    return encoder, Objective(corpus, encoder.width)


def senses_of(batch: list[Sentence]) -> torch.Tensor:
    return torch.tensor([use.sense for sentence in batch for use in sentence.uses])


def hide(pieces: Pieces, uses: torch.Tensor, mask_id: int) -> Pieces:
    """Mask the chosen uses, whose senses must then be read from their contexts."""
    ids = pieces.ids.clone()
    ids[pieces.present] = ids[pieces.present].masked_fill(pieces.pooling[uses].any(0), mask_id)
    return replace(pieces, ids=ids)


def make_optimiser(trained: list[torch.Tensor], objective: Objective) -> torch.optim.Adam:
    """Return Adam with two groups: the low-rank factors, then the heads and the last norm."""
    factors = [weight for weight in trained if weight.ndim == 2]
    heads = [weight for weight in trained if weight.ndim == 1] + list(objective.parameters())
    return torch.optim.Adam([{"params": factors}, {"params": heads}], betas=(0.9, 0.98), fused=True)


def rate_share(progress: float) -> float:
    """Warm up, hold, then fall to nothing."""
    return min(0.1 + progress / WARM_UP, 1, (1 - progress) / DECAY)


def main() -> None:
    options = parse_options()
    torch.set_num_threads(options.threads)
    torch.manual_seed(options.seed)
    corpus = Corpus.load(Path(options.corpus))
    batches = Batches(corpus, options.mix, options.context_words)
    encoder, objective = build(options, corpus)
    options.revision, mask_id = encoder.revision, encoder.mask_id
    trained = {n: weight for n, weight in encoder.named_parameters() if weight.requires_grad}
    optimiser = make_optimiser(list(trained.values()), objective)

    path = Path(options.run) / CHECKPOINT
    path.parent.mkdir(parents=True, exist_ok=True)
    step, seconds = 0, 0.0
    if path.exists():
        saved = torch.load(path)
        step, seconds = saved["step"], saved["seconds"]
        encoder.load_state_dict(saved["encoder"], strict=False)
        objective.load_state_dict(saved["objective"])
        optimiser.load_state_dict(saved["optimiser"])
    else:
        sample = batches.draw(STARTING_SAMPLE, np.random.default_rng(options.seed))
        objective.fit_heads(encoder.standardise(sample), senses_of(sample))

    def progress() -> float:
        return max(step / options.steps, seconds / 60 / options.minutes)

    began, saved_at, recent = time.monotonic() - seconds, seconds, []
    while progress() < 1:
        random = np.random.default_rng([options.seed, step + 1])
        batch = batches.draw(options.batch, random)
        focal = torch.tensor([index == 0 for _, uses in batch for index in range(len(uses))])
        hidden = focal & torch.from_numpy(random.random(len(focal)) < options.masking)
        pieces = hide(encoder.tokenise(batch), hidden, mask_id)
        losses = objective(encoder(pieces), senses_of(batch), focal)
        losses = torch.stack([losses[name] for name in LOSSES])
        (losses @ torch.tensor(options.weights, dtype=losses.dtype)).backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1)
        for group, rate in zip(optimiser.param_groups, [options.rate, HEAD_RATE], strict=True):
            group["lr"] = rate * rate_share(progress())
        optimiser.step()
        optimiser.zero_grad()
        recent.append(losses.detach())
        step, seconds = step + 1, time.monotonic() - began

        if seconds - saved_at > CHECKPOINT_SECONDS or progress() >= 1:
            means = zip(LOSSES, torch.stack(recent).mean(0), strict=True)
            figures = " ".join(f"{name} {mean:.3f}" for name, mean in means)
            print(f"step {step}, {seconds / 60:.1f} min: {figures}", flush=True)
            state = {
                "options": vars(options),
                "step": step,
                "seconds": seconds,
                "encoder": trained,
                "objective": objective.state_dict(),
                "optimiser": optimiser.state_dict(),
            }
            torch.save(state, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            saved_at, recent = seconds, []
    print(held_out.report(encoder, corpus, options.scored_words, options.context_words))


if __name__ == "__main__":
    main()
