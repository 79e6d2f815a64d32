from bot.texts import Say
from bot.trials import trial_text
from domain.clock import system_clock
from domain.errors import WinnowError
from recommender.ranking.assembly import build_understanding
from recommender.worker.retraining import retrain
from storage.database import Lock
from winnow.progress import progress_bar
from winnow.settings import Settings
from winnow.wiring import language_model, load_encoder, open_database


async def train(settings: Settings) -> None:
    async with open_database(settings) as database, database.claim(Lock.TRAINING) as is_ours:
        if not is_ours:
            raise WinnowError("Another Winnow is already training on this database.")
        encoder = await load_encoder(settings)
        understanding = build_understanding(encoder, settings.interests, language_model(settings))
        trial = await retrain(database, encoder, understanding, system_clock, progress_bar)
    print(trial_text(trial, Say("en")))
