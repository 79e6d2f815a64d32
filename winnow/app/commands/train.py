from bot.ui.models import version_text
from bot.ui.translator import Translator
from recommender.serving.retraining import Retraining
from winnow.app.progress import progress_bar
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.app.wiring.ranking import live_window, load_encoder, recipe, user_models
from winnow.db.database import Lock
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError


async def train(settings: Settings, *, keep_networks: bool) -> None:
    async with open_database(settings) as database, database.claim(Lock.TRAINING) as is_ours:
        if not is_ours:
            raise WinnowError("Another Winnow is already training on this database.")
        retraining = Retraining(
            database,
            settings.encoder,
            user_models(settings, load_encoder(settings.encoder, settings.device)),
            recipe(settings),
            live_window(settings),
            system_clock,
        )
        version = await retraining.run(progress_bar, keep_networks=keep_networks)
    print(version_text(version, Translator("en")))
