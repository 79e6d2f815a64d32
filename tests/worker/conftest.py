import pytest

from domain.models import Outcome, Trial
from recommender.training import admission, fitting, trainer
from storage.database import connect
from tests.networks import clans
from tests.recommender import logs
from tests.scopes import ENCODER
from tests.worker.replicas import topical_catalogue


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
        return dict.fromkeys(names, Trial(Outcome.PROMOTED, 0))

    async with connect(await new_database_url(name="for_trained_workers")) as database:
        await logs.store(database, clans.recording(topical=False))
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(fitting._BOOSTING, "iterations", 30)
            patch.setitem(fitting._LIGHT, "iterations", 10)
            patch.setattr(trainer, "SERVED_NETWORKS", ("argus", "phoenix", "elsa"))
            patch.setattr(trainer, "RETRIEVERS", ("phoenix",))
            patch.setattr(admission, "as_features", admit_all)
            patch.setattr(admission, "as_sources", admit_all)
            async with logs.running(database):
                assert (await logs.retrain(database, clans.TINY)).trial.outcome is Outcome.PROMOTED
    return "for_trained_workers"


@pytest.fixture
async def trained(new_database_url, trained_template):
    """The clans' log, in which model 1 serves with three networks."""
    async with connect(await new_database_url(trained_template)) as database:
        yield database
