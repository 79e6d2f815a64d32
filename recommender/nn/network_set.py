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
from recommender.nn.config import ARGUS_MODES, FROM_SCRATCH, NetworkConfig, TransformerConfig
from recommender.nn.dataset import TrainingData
from recommender.nn.elsa import Elsa, ItemEmbeddingModel
from recommender.nn.featurizer import ItemFeaturizer
from recommender.nn.mind import Mind
from recommender.nn.network import IndexedNetwork
from recommender.nn.phoenix import Phoenix
from recommender.nn.tuned_encoder import TunedEncoder
from recommender.state.interaction_log import InteractionLog
from winnow.domain.progress import Progress

AnyNetwork = Argus | Phoenix | Mind | ItemEmbeddingModel

_BUILDERS: dict[str, Callable[[ItemFeaturizer, NetworkConfig], AnyNetwork]] = {
    "argus": lambda featurizer, config: CrossAttendingArgus(featurizer, config.size),
    "argus-two-tower": lambda featurizer, config: Argus(featurizer, config.size),
    "argus-daily": lambda featurizer, config: DailyArgus(featurizer, config.size),
    "phoenix": lambda featurizer, config: Phoenix(featurizer, config.size),
    "mind": lambda featurizer, _: Mind(featurizer),
    "elsa": lambda featurizer, _: Elsa(featurizer),
    "beeformer": lambda featurizer, config: (
        TunedEncoder(featurizer, config.tuned_encoder)
        if config.tuned_encoder
        else BeeFormerHead(featurizer)
    ),
}


@dataclass(frozen=True)
class NetworkSet:
    """Networks by name, with the config and the featurizer that they share."""

    recipe: NetworkConfig
    featurizer: ItemFeaturizer
    networks: Mapping[str, IndexedNetwork]

    @classmethod
    def trained(
        cls,
        interactions: InteractionLog,
        config: NetworkConfig,
        names: Collection[str],
        seed: int,
        progress: Progress,
    ) -> Self:
        """Each network comes out the same whichever others are trained with it."""
        data, networks = TrainingData(interactions, best_device(), seed), {}

        @cache
        def pretrained() -> Argus:
            with data.seeded("pre-training"):
                return pretrain(data, config.size)

        with progress("Training networks", len(names)) as advance:
            for name in names:
                start = pretrained() if name in ARGUS_MODES else None
                with data.seeded(name):
                    network = networks[name] = _build(name, data.featurizer, config)
                    if isinstance(network, Argus):
                        fine_tune(network, data, start)
                    else:
                        network.fit(data)
                advance(1)
        return cls(config, data.featurizer, networks)

    @property
    def tuned_encoder(self) -> TunedEncoder | None:
        return next((one for one in self.networks.values() if isinstance(one, TunedEncoder)), None)

    def only(self, names: Collection[str]) -> Self:
        return replace(self, networks={name: self.networks[name] for name in names})

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with ZipFile(buffer, "w") as archive:
            archive.writestr("recipe.json", json.dumps(asdict(self.recipe)))
            archive.writestr("vocabulary", safetensors.numpy.save(asdict(self.featurizer)))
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
            config = NetworkConfig(TransformerConfig(**stored["size"]), stored["tuned_encoder"])
            featurizer = ItemFeaturizer(**safetensors.numpy.load(archive.read("vocabulary")))
            networks = {}
            for path in archive.namelist():
                if name := path.partition("networks/")[2]:
                    networks[name] = _build(name, featurizer, config).eval()
                    weights = safetensors.torch.load(archive.read(path))
                    for key, parameter in networks[name].named_parameters():
                        if parameter.requires_grad:
                            parameter.data.copy_(weights[key])
        return cls(config, featurizer, networks)


def _build(name: str, featurizer: ItemFeaturizer, config: NetworkConfig) -> AnyNetwork:
    return _BUILDERS[name.removesuffix(FROM_SCRATCH)](featurizer, config).to(best_device())
