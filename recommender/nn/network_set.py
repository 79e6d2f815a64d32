"""The networks that were trained together on one log. Stored as safetensors, never as a pickle."""

import io
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Self
from zipfile import ZipFile

import safetensors.numpy
import safetensors.torch

from recommender.core.devices import best_device
from recommender.nn.argus.model import Argus, CrossAttendingArgus, DailyArgus
from recommender.nn.argus.objectives import fine_tune, pretrain
from recommender.nn.beeformer import BeeFormerHead
from recommender.nn.config import FROM_SCRATCH, NetworkConfig, TransformerConfig
from recommender.nn.dataset import TrainingData
from recommender.nn.elsa import Elsa, ItemEmbeddingModel
from recommender.nn.featurizer import ItemFeaturizer
from recommender.nn.mind import Mind
from recommender.nn.network import IndexedNetwork
from recommender.nn.phoenix import Phoenix
from recommender.nn.tuned_encoder import TunedEncoder
from recommender.state.interaction_log import InteractionLog
from winnow.domain.progress import Progress

Kind = Argus | Phoenix | Mind | ItemEmbeddingModel

_BUILDERS: dict[str, Callable[[ItemFeaturizer, NetworkConfig], Kind]] = {
    "argus": lambda words, recipe: CrossAttendingArgus(words, recipe.size),
    "argus-two-tower": lambda words, recipe: Argus(words, recipe.size),
    "argus-daily": lambda words, recipe: DailyArgus(words, recipe.size),
    "phoenix": lambda words, recipe: Phoenix(words, recipe.size),
    "mind": lambda words, _: Mind(words),
    "elsa": lambda words, _: Elsa(words),
    "beeformer": lambda words, recipe: (
        TunedEncoder(words, recipe.tuned_encoder) if recipe.tuned_encoder else BeeFormerHead(words)
    ),
}


@dataclass(frozen=True)
class NetworkSet:
    recipe: NetworkConfig
    vocabulary: ItemFeaturizer
    networks: Mapping[str, IndexedNetwork]

    @classmethod
    def trained(
        cls,
        interactions: InteractionLog,
        recipe: NetworkConfig,
        names: Collection[str],
        seed: int,
        progress: Progress,
    ) -> Self:
        """Each network comes out the same whichever others are trained with it."""
        lessons, networks = TrainingData(interactions, best_device(), seed), {}

        @cache
        def pretrained() -> Argus:
            with lessons.seeded("pre-training"):
                return pretrain(lessons, recipe.size)

        with progress("Training networks", len(names)) as advance:
            for name in names:
                is_pretrained = name.startswith("argus") and not name.endswith(FROM_SCRATCH)
                start = pretrained() if is_pretrained else None
                with lessons.seeded(name):
                    network = networks[name] = _build(name, lessons.vocabulary, recipe)
                    if isinstance(network, Argus):
                        fine_tune(network, lessons, start)
                    else:
                        network.fit(lessons)
                advance(1)
        return cls(recipe, lessons.vocabulary, networks)

    @property
    def tuned_encoder(self) -> TunedEncoder | None:
        return next((one for one in self.networks.values() if isinstance(one, TunedEncoder)), None)

    def only(self, names: Collection[str]) -> Self:
        return replace(self, networks={name: self.networks[name] for name in names})

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with ZipFile(buffer, "w") as archive:
            archive.writestr("recipe.json", json.dumps(asdict(self.recipe)))
            archive.writestr("vocabulary", safetensors.numpy.save(asdict(self.vocabulary)))
            for name, network in self.networks.items():
                learned = {
                    key: weights.detach().contiguous()
                    for key, weights in network.named_parameters()
                    if weights.requires_grad
                }
                archive.writestr(f"networks/{name}", safetensors.torch.save(learned))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, artefact: bytes) -> Self:
        with ZipFile(io.BytesIO(artefact)) as archive:
            stored = json.loads(archive.read("recipe.json"))
            recipe = NetworkConfig(TransformerConfig(**stored["size"]), stored["tuned_encoder"])
            vocabulary = ItemFeaturizer(**safetensors.numpy.load(archive.read("vocabulary")))
            networks = {}
            for path in archive.namelist():
                if name := path.partition("networks/")[2]:
                    networks[name] = _build(name, vocabulary, recipe).eval()
                    weights = safetensors.torch.load(archive.read(path))
                    for key, parameter in networks[name].named_parameters():
                        if parameter.requires_grad:
                            parameter.data.copy_(weights[key])
        return cls(recipe, vocabulary, networks)


def _build(name: str, vocabulary: ItemFeaturizer, recipe: NetworkConfig) -> Kind:
    return _BUILDERS[name.removesuffix(FROM_SCRATCH)](vocabulary, recipe).to(best_device())
