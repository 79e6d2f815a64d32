"""Embedding posts, against stock `SentenceTransformer.encode`.

python -m benchmarks.speed.embedding [FOLDER...]
"""

import time
from random import Random

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.support.report import data_sets, hardware, line
from recommender.core.devices import has_bfloat16
from recommender.core.encoder import document
from recommender.core.sentence_encoder import SentenceEncoder
from recommender.serving.embedder import EMBEDDING_BATCH
from winnow.app.settings import load_settings
from winnow.ingest.dataset import read_dataset

POSTS, ROUNDS = 192, 3


def main():
    name, posts = (
        load_settings().encoder,
        [p for one in data_sets() for p in read_dataset(one).posts],
    )
    texts = list(map(document, Random(0).choices(posts, k=POSTS)))
    encoder, stock = SentenceEncoder(name), SentenceTransformer(name)
    parts = [texts[start : start + EMBEDDING_BATCH] for start in range(0, POSTS, EMBEDDING_BATCH)]
    ways = {
        "stock": lambda: stock.encode(texts, normalize_embeddings=True, show_progress_bar=False),
        "ours": lambda: np.vstack(list(map(encoder.documents, parts))),
    }
    vectors, rates = {}, {way: [] for way in ways}
    for _ in range(ROUNDS):
        for way, embed in ways.items():
            start, vectors[way] = time.perf_counter(), embed()
            rates[way].append(POSTS / (time.perf_counter() - start))
    ours, plain = np.median(rates["ours"]), np.median(rates["stock"])
    cosine = (vectors["ours"] * vectors["stock"]).sum(axis=1).min()
    wanted = 3 if has_bfloat16(stock.device) else 1
    print(f"Embedding; {hardware()}; {torch.get_num_threads()} threads")
    figure = f"{ours:.0f} against {plain:.0f}, {ours / plain:.1f}×"
    line("posts a second", figure, f"≥ {wanted}×", ours / plain >= wanted)
    line("least cosine to the stock vector", f"{cosine:.4f}", "≥ 0.99", cosine >= 0.99)


if __name__ == "__main__":
    main()
