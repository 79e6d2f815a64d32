from dataclasses import replace

import pytest

from recommender.training import fit_gbdt, forward_selection, trainer
from tests.support.factories import clustered_readers, logs
from tests.support.factories.catalogues import ENCODER
from tests.support.replicas import topical_catalogue
from winnow.db.database import connect
from winnow.domain.models import GateOutcome, GateResult


@pytest.fixture(scope="session")
async def topical_template(new_database_url):
    async with connect(await new_database_url(name="for_workers")) as database:
        await topical_catalogue(database)
        async with logs.running(database, ENCODER):
            return "for_workers"


@pytest.fixture
async def topical(new_database_url, topical_template):
    """A database with readers, and ten embedded posts on each of twenty topics."""
    url = await new_database_url(topical_template)
    async with connect(url) as database:
        yield database


@pytest.fixture(scope="session")
async def trained_template(new_database_url):
    def admit_all(names, *_):
        return dict.fromkeys(names, GateResult(GateOutcome.PROMOTED, 0))

    async with connect(await new_database_url(name="for_trained_workers")) as database:
        await logs.store(database, clustered_readers.interactions(topical=False))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(fit_gbdt, "HEAD_CONFIG", fit_gbdt.BoostingConfig(iterations=30))
            patch.setattr(fit_gbdt, "LIGHT_CONFIG", replace(fit_gbdt.LIGHT_CONFIG, iterations=10))
            patch.setattr(trainer, "SERVED_NETWORKS", ("argus", "phoenix", "elsa"))
            patch.setattr(trainer, "RETRIEVERS", ("phoenix",))
            patch.setattr(forward_selection, "as_features", admit_all)
            patch.setattr(forward_selection, "as_sources", admit_all)
            async with logs.running(database):
                assert (
                    await logs.retrain(database, clustered_readers.TINY)
                ).trial.outcome is GateOutcome.PROMOTED
    return "for_trained_workers"


@pytest.fixture
async def trained(new_database_url, trained_template):
    """The clans' log, in which model 1 serves with three networks."""
    async with connect(await new_database_url(trained_template)) as database:
        yield database
