"""beeFormer as published, with the whole sentence-transformer trained.

Source: Vančura, Kordík and Straka (2024), "beeFormer: Bridging the Gap Between Semantic and
Interaction Similarity in Recommender Systems", arXiv:2409.10309.
"""

import torch
from torch import Tensor

from recommender.core.arrays import Rows
from recommender.core.devices import half_precision
from recommender.core.encoder import document
from recommender.core.sentence_encoder import SentenceEncoder
from recommender.nn.beeformer import BeeFormer, BeeFormerConfig
from recommender.nn.dataset import TrainingData
from recommender.nn.featurizer import ItemFeaturizer
from recommender.state.catalogue import Catalogue


class TunedEncoder(BeeFormer):
    """beeFormer in full: a copy of the sentence-transformer is itself fine-tuned."""

    config = BeeFormerConfig(learning_rate=5e-5, batch_size=512, columns=5000, chunk_size=64)

    def __init__(self, featurizer: ItemFeaturizer, encoder_name: str) -> None:
        super().__init__(featurizer, featurizer.dimension)
        self.encoder = SentenceEncoder(encoder_name, trainable=True)
        self.model = self.encoder.model
        # The table of tokens is most of a multilingual model, and a log meets little of it.
        for module in self.model.modules():
            if isinstance(module, torch.nn.Embedding):
                module.requires_grad_(False)

    def encode(self, data: TrainingData, rows: Rows) -> Tensor:
        with half_precision(self.device):
            return self.encoder.differentiable(_texts(data.catalogue, rows))

    def post_vectors(self, catalogue: Catalogue, rows: Rows) -> Tensor:
        return torch.from_numpy(self.encoder.documents(_texts(catalogue, rows)))


def _texts(catalogue: Catalogue, rows: Rows) -> list[str]:
    return [document(catalogue.posts[row]) for row in rows.tolist()]
