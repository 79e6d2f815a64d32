from bot.texts import Say
from bot.trials import version_text
from domain.clock import system_clock
from domain.errors import WinnowError
from recommender.worker.retraining import Retraining
from storage.database import Lock
from winnow.database import open_database
from winnow.progress import progress_bar
from winnow.settings import Settings
from winnow.wiring import live_window, load_encoder, recipe, understand


async def train(settings: Settings, *, keep_networks: bool) -> None:
    async with open_database(settings) as database, database.claim(Lock.TRAINING) as is_ours:
        if not is_ours:
            raise WinnowError("Another Winnow is already training on this database.")
        retraining = Retraining(
            database,
            settings.encoder,
            understand(settings, load_encoder(settings.encoder, settings.device)),
            recipe(settings),
            live_window(settings),
            system_clock,
        )
        version = await retraining.run(progress_bar, keep_networks=keep_networks)
    print(version_text(version, Say("en")))
