"""Any sentence-transformers model as an Encoder. Importing this module loads torch."""

import re
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device
from transformers import PreTrainedModel

from recommender.core.arrays import l2_normalize
from recommender.core.device_vectors import quantised
from recommender.core.devices import best_device, has_bfloat16
from winnow.domain.errors import WinnowError

BATCH_SIZE = 8  # A CPU gains nothing from more.
GPU_BATCH_SIZE = 64
CACHED_PHRASES = 10_000
TOKENS_AT_ONCE = 8192

# The E5 models need these prompts, and say so only in prose.
_E5 = re.compile(r"(^|[/-])e5-(small|base|large)(-v2|-unsupervised)?/?$")
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}


class SentenceEncoder:
    """Embeds posts and phrases, in reduced precision unless it is to be trained."""

    def __init__(self, name: str, *, trainable: bool = False) -> None:
        self.name = name
        self.model = _load(name)
        if not trainable:
            _lighten(self.model)
        self.device = str(self.model.device)
        if _E5.search(name) and not any(self.model.prompts.values()):
            self.model.prompts = dict(_E5_PROMPTS)
        self._model_lock = threading.Lock()  # Fast tokenizers are not re-entrant.
        self._cache_lock = threading.Lock()
        self._cache: LRUCache[str, NDArray[np.float32]] = LRUCache(CACHED_PHRASES)
        self.dimension = self._encode(self.model.encode_query, [""]).shape[1]

    def documents(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # Texts of like length waste less on padding; short batches let a reader's phrase cut in.
        order = np.argsort([len(text) for text in texts], kind="stable")
        vectors = np.empty((len(texts), self.dimension), np.float32)
        size = BATCH_SIZE if self.device == "cpu" else GPU_BATCH_SIZE
        for start in range(0, len(texts), size):
            batch = order[start : start + size]
            vectors[batch] = self._encode(self.model.encode_document, [texts[i] for i in batch])
        return vectors

    def phrases(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._cache_lock:
            known = {text: self._cache[text] for text in texts if text in self._cache}
        if missing := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(missing, self._encode(self.model.encode_query, missing), strict=True))
            with self._cache_lock:
                self._cache.update(known)
        return np.array([known[text] for text in texts], np.float32).reshape(-1, self.dimension)

    def forget_phrases(self) -> None:
        with self._cache_lock:
            self._cache.clear()

    def differentiable(self, texts: list[str]) -> torch.Tensor:
        """The vectors of `documents`, as a tensor that gradients pass through."""
        inputs = self.model.preprocess(texts, prompt=self.model.prompts.get("document"))
        vectors = self.model(batch_to_device(inputs, self.model.device))["sentence_embedding"]
        return torch.nn.functional.normalize(vectors.float())

    def _encode(self, encode: Callable[..., Any], texts: list[str]) -> NDArray[np.float32]:
        with self._model_lock:
            vectors = encode(texts, batch_size=GPU_BATCH_SIZE, show_progress_bar=False)
        return l2_normalize(np.asarray(vectors, np.float32)).astype(np.float32)


def _lighten(model: SentenceTransformer) -> None:
    """bfloat16 is three times as fast where the hardware has it."""
    device = model.device.type
    dtype = torch.bfloat16 if has_bfloat16(model.device) else torch.float32
    if tables := [one for one in model.modules() if isinstance(one, torch.nn.Embedding)]:
        _to_int8(max(tables, key=lambda table: table.weight.numel()), dtype)
    for weights in model.parameters():
        if weights.is_floating_point():  # A copy in any case, or the whole file would stay mapped.
            weights.data = weights.data.to(dtype, copy=True)
    for module in model.modules():
        if isinstance(module, PreTrainedModel) and (dtype, device) == (torch.bfloat16, "cpu"):
            module.set_attn_implementation("eager")  # On a CPU, quicker than the fused kind.


def _to_int8(tokens: torch.nn.Embedding, dtype: torch.dtype) -> None:
    """The table of tokens is most of a multilingual model's memory."""
    blocks = torch.split(tokens.weight.data, TOKENS_AT_ONCE)
    parts = [quantised(block.cpu().float()) for block in blocks]
    steps, scales = (
        torch.as_tensor(np.vstack(column), device=tokens.weight.device)
        for column in zip(*parts, strict=True)
    )
    tokens.weight = torch.nn.Parameter(steps, requires_grad=False)
    tokens.register_forward_hook(lambda _, ids, rows: (rows * scales[ids[0]]).to(dtype))


def _load(name: str) -> SentenceTransformer:
    # The copy on disk comes first: a start then needs no network, and an update on the hub cannot
    # change the model under vectors that are already stored.
    for local_files_only in (True, False):
        try:
            return SentenceTransformer(
                name, device=str(best_device()), local_files_only=local_files_only
            )
        except (OSError, ValueError, TypeError) as error:
            cause = str(error).strip().partition("\n")[0]
    raise WinnowError(
        f"Cannot load the encoder {name}. Check the name in WINNOW_ENCODER: it must be a "
        "sentence-transformers model on the Hugging Face hub, or a folder that holds one. "
        f"The first use of a model needs the network, or WINNOW_PROXY. The cause: {cause}"
    )
