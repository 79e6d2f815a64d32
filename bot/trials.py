from bot.texts import Say
from domain.models import Trial


def trial_text(trial: Trial, say: Say) -> str:
    """How a training run ended, and the figures behind that if it came to a comparison."""
    text = say(f"trial-{trial.outcome}", examples=trial.examples)
    if trial.challenger is None or trial.incumbent is None or trial.margin is None:
        return text
    figures = say(
        "trial-figures",
        sittings=trial.sittings,
        challenger=round(100 * trial.challenger, 1),
        incumbent=round(100 * trial.incumbent, 1),
        margin=round(100 * trial.margin, 1),
    )
    return f"{text} {figures}"
