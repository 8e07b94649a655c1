"""Time the encoder against a typical transformers script.

python benchmarks/encoder_speed.py DATA_DIRECTORY

That baseline encodes whole contexts in float32, in unsorted batches of 32. Both encode the same
instances of SemEval-2007's Chinese task, and neither timing includes loading the model.
"""

import time
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from in_process import configure_django
from installation import create_temporary_installation
from public_data import load_data_set

from annotation.text.model import Instance
from disambig.encoders.encoder import EncoderSpan
from disambig.methods.contract import Example

DATA_SET_NAME = "zh/semeval2007"


def run_baseline_encoder(model_directory: Path, instances: Sequence[Instance]) -> tuple[Any, float]:
    """Return the last-layer vector of each target in `instances`, and the seconds taken."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokeniser = AutoTokenizer.from_pretrained(model_directory)
    model = AutoModel.from_pretrained(model_directory)
    start_time, vectors = time.perf_counter(), []
    for batch_start in range(0, len(instances), 32):
        batch = instances[batch_start : batch_start + 32]
        sentence_texts = [
            [sentence.text for sentence in instance.document.sentences] for instance in batch
        ]
        options = {"padding": True, "truncation": True, "max_length": 512, "return_tensors": "pt"}
        tokens = tokeniser(
            list(map("".join, sentence_texts)), return_offsets_mapping=True, **options
        )
        offsets = tokens.pop("offset_mapping")
        with torch.inference_mode():
            states = model(**tokens).last_hidden_state
        for instance, sentences, rows, spans in zip(
            batch, sentence_texts, states, offsets, strict=True
        ):
            sentence_start = sum(map(len, sentences[: instance.position]))
            is_target_token = (spans[:, 0] < sentence_start + instance.end) & (
                spans[:, 1] > sentence_start + instance.start
            )
            vectors.append(rows[is_target_token].mean(0).nan_to_num().numpy())
    return np.array(vectors), time.perf_counter() - start_time


def compute_baseline_macro(
    train: Sequence[Example], test: Sequence[Example], vectors: Any
) -> float:
    """Return the macro-average precision of per-word logistic regression on centred `vectors`.

    `vectors` holds the rows of `train`, followed by those of `test`.
    """
    from sklearn.linear_model import LogisticRegression

    precisions = []
    for word in {example.instance.word for example in test}:
        rows = [
            index for index, example in enumerate((*train, *test)) if example.instance.word == word
        ]
        train_rows = [index for index in rows if index < len(train)]
        test_rows = [index for index in rows if index >= len(train)]
        centred = vectors - vectors[train_rows].mean(axis=0)
        model = LogisticRegression(max_iter=1000)
        model.fit(centred[train_rows], [train[index].senses[0] for index in train_rows])
        predictions = zip(test_rows, model.predict(centred[test_rows]), strict=True)
        precisions.append(
            fmean(sense in test[index - len(train)].senses for index, sense in predictions)
        )
    return fmean(precisions)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA_DIRECTORY",
        help="the data directory (see docs/benchmarks.md)",
    )
    parser.add_argument("--lines", type=int, default=512, help="how many to time (default: 512)")
    parser.add_argument("--all", action="store_true", help="time all, and compare accuracy too")
    options = parser.parse_args()
    with create_temporary_installation() as installation:
        load_data_set(installation, DATA_SET_NAME, options.data)
        installation.run_command("encoders", "add", "zh")
        configure_django(installation)
        from annotation.services.projects.creation import get_project_by_name
        from disambig.encoders.network import load_network
        from disambig.services.method_context import get_encoder_registry
        from disambig.services.runs.snapshot import create_snapshot

        splits = create_snapshot(get_project_by_name(DATA_SET_NAME)).dataset.splits
        instances = [example.instance for example in (*splits["train"], *splits["test"])]
        instances = instances if options.all else instances[: options.lines]
        encoder = get_encoder_registry().get_encoder(get_encoder_registry().get_default_name("zh"))
        network = load_network(encoder.directory, encoder.revision)
        start_time = time.perf_counter()
        encoder.get_vectors(list(map(EncoderSpan.from_instance, instances)))
        senseloom_seconds = time.perf_counter() - start_time
        vectors, baseline_seconds = run_baseline_encoder(encoder.directory, instances)
        print(f"{len(instances):,} instances on {network.device}, ours in {network.model.dtype}\n")
        print("| | Usual script | Senseloom | Ratio |\n|---|---|---|---|")
        rates = " | ".join(
            f"{len(instances) / seconds:.1f}" for seconds in (baseline_seconds, senseloom_seconds)
        )
        print(
            f"| Instances a second | {rates} | {baseline_seconds / senseloom_seconds:.1f} |",
            flush=True,
        )
        if options.all:
            result, seconds = installation.run_command(
                "evaluate", DATA_SET_NAME, "--method", "encoder"
            )
            macro = compute_baseline_macro(splits["train"], splits["test"], vectors)
            print(f"| Macro-average precision | {macro:.3f} | {result['macro']:.3f} | |")
            print(f"| Seconds for `evaluate` from the cache | | {seconds:.1f} | |")


if __name__ == "__main__":
    main()
