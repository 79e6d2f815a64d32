from dataclasses import replace

import pytest

from recommender.training import fit_gbdt
from tests.support.factories.clustered_readers import CLUSTERS
from tests.support.factories.logs import ENCODER
from tests.support.tiny_transformer import save_tiny_transformer


@pytest.fixture(scope="module", autouse=True)
def few_trees():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fit_gbdt, "HEAD_CONFIG", fit_gbdt.BoostingConfig(iterations=30))
        patch.setattr(fit_gbdt, "LIGHT_CONFIG", replace(fit_gbdt.LIGHT_CONFIG, iterations=10))
        yield


@pytest.fixture(scope="session")
def tiny_transformer(tmp_path_factory):
    """The folder of a one-layer sentence-transformer with random weights and dropout."""
    words = [*(f"clan{n}" for n in range(CLUSTERS)), *(f"word{n}" for n in range(2000))]
    return save_tiny_transformer(tmp_path_factory.mktemp("transformer"), words, ENCODER.dimension)
