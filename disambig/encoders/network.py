"""Transformer inference. The only module that imports torch and transformers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from disambig.encoders.windows import compute_window, find_token_range

_TOKENS_PER_BATCH = {"cpu": 768, "cuda": 16384, "mps": 4096}

SpansByWindow = dict[tuple[int, ...], list[tuple[int, slice]]]
"""Maps a window of token ids to its spans, each as (span index, slice of the target's tokens)."""


def _select_device() -> tuple[torch.device, torch.dtype]:
    """Return the device and dtype: bfloat16 only if native, as emulation is slower than float32."""
    if torch.cuda.is_available():
        has_native_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.device("cuda"), torch.bfloat16 if has_native_bfloat16 else torch.float32
    if torch.backends.mps.is_available():
        return torch.device("mps"), torch.float32
    features = torch.cpu.get_capabilities()
    has_native_bfloat16 = any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.device("cpu"), torch.bfloat16 if has_native_bfloat16 else torch.float32


def _drop_prediction_layer(config: transformers.PreTrainedConfig) -> None:
    """Drop a masked language model's last layer, which encodes token identity over meaning."""
    is_masked_lm = any(name.endswith("ForMaskedLM") for name in config.architectures or ())
    # A configuration with `layer_types` must keep one entry for each layer.
    if is_masked_lm and config.num_hidden_layers > 1 and not getattr(config, "layer_types", None):
        config.num_hidden_layers -= 1


class Network:
    """A BERT-family model and its tokeniser, loaded from `directory` without running its code."""

    def __init__(self, directory: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device, dtype = _select_device()
        safe_options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        try:
            self.tokeniser = transformers.AutoTokenizer.from_pretrained(directory, **safe_options)
            config = transformers.AutoConfig.from_pretrained(directory, **safe_options)
            _drop_prediction_layer(config)
            model, loading_info = transformers.AutoModel.from_pretrained(
                directory,
                config=config,
                dtype=dtype,
                use_safetensors=True,
                output_loading_info=True,
                **safe_options,
            )
        except Exception as error:
            # The libraries raise many exception types for a corrupt or unsupported model directory.
            cause = str(error).strip().partition("\n")[0]
            raise Refusal(
                _("The model in {folder} cannot be loaded: {cause}", folder=directory, cause=cause)
            ) from error
        # transformers would initialise missing weights randomly. The pooler is unused.
        if missing_weights := sorted(
            key for key in loading_info["missing_keys"] if "pooler" not in key
        ):
            raise Refusal(
                _(
                    "The model in {folder} lacks weights, such as {absent}.",
                    folder=directory,
                    absent=missing_weights[0],
                )
            )
        special_token_ids = [
            getattr(self.tokeniser, f"{token_name}_token_id")
            for token_name in ("cls", "sep", "pad")
        ]
        if not self.tokeniser.is_fast or None in special_token_ids:
            raise Refusal(
                _(
                    "The model in {folder} does not fit: it must be an encoder of the BERT family, "
                    "with a fast tokenizer, which tells where each token stands in the text.",
                    folder=directory,
                )
            )
        self.model = model.to(self.device).eval()

    def encode_spans(
        self, spans: Sequence[tuple[str, int, int]]
    ) -> Iterator[list[tuple[int, bytes]]]:
        """Yield batches of (span index, float16 mean vectors of the target and its window)."""
        spans_by_window = self._group_by_window(spans)
        # Sorting by length minimises the padding in each batch.
        windows = sorted(spans_by_window, key=len)
        while windows:
            batch_size = max(1, _TOKENS_PER_BATCH[self.device.type] // len(windows[-1]))
            batch = windows[-batch_size:]
            del windows[-batch_size:]
            yield [
                (span_index, _pack_mean_vectors(states[target_slice], states[1 : len(window) - 1]))
                for window, states in zip(batch, self._compute_hidden_states(batch), strict=True)
                for span_index, target_slice in spans_by_window[window]
            ]

    def _group_by_window(self, spans: Sequence[tuple[str, int, int]]) -> SpansByWindow:
        tokeniser = self.tokeniser
        texts = list(dict.fromkeys(text for text, _, _ in spans))
        encoding = tokeniser(
            texts, add_special_tokens=False, return_offsets_mapping=True, truncation=False
        )
        tokens = dict(
            zip(
                texts,
                zip(encoding["input_ids"], encoding["offset_mapping"], strict=True),
                strict=True,
            )
        )
        spans_by_window: SpansByWindow = defaultdict(list)
        for span_index, (text, start, end) in enumerate(spans):
            ids, offsets = tokens[text]
            ids = ids or [tokeniser.unk_token_id]
            target = find_token_range(offsets, start, end)
            window = compute_window(target, len(ids))
            window_ids = (
                tokeniser.cls_token_id,
                *ids[window.start : window.stop],
                tokeniser.sep_token_id,
            )
            shift = 1 - window.start
            target_slice = slice(target.start + shift, min(target.stop, window.stop) + shift)
            spans_by_window[window_ids].append((span_index, target_slice))
        return spans_by_window

    def _compute_hidden_states(self, windows: list[tuple[int, ...]]) -> torch.Tensor:
        padded = self.tokeniser.pad(
            {"input_ids": list(map(list, windows))}, padding_side="right", return_tensors="pt"
        )
        with torch.inference_mode():
            return self.model(**padded.to(self.device)).last_hidden_state.float().cpu()


def _pack_mean_vectors(*parts: torch.Tensor) -> bytes:
    return bytes(torch.stack([part.mean(0) for part in parts]).numpy().astype("<f2"))


@lru_cache(maxsize=3)
def load_network(directory: Path, revision: str) -> Network:
    """Load and cache the network in `directory`.

    `revision` is part of the cache key, so a long-running worker reloads replaced weights.
    """
    return Network(directory)
