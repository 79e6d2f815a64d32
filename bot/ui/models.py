from bot.ui.translator import Translator
from winnow.domain.models import (
    GateOutcome,
    GateResult,
    ModelVersion,
    feature_names,
    retriever_names,
)


def ranker_name(model_id: int | None, t: Translator) -> str:
    return t("ranker-model", id=str(model_id)) if model_id else t("ranker-untrained")


def version_text(version: ModelVersion, t: Translator) -> str:
    mark = "▶️" if version.is_serving else "•"
    key = "model-rolled-back" if version.was_rolled_back else "model-line"
    if version.trial.outcome is GateOutcome.PROMOTED and not version.has_weights:
        key = "model-erased"
    heading = t(key, id=str(version.id), time=f"{version.created_at:%Y-%m-%d %H:%M} UTC")
    features, sources = feature_names(version.networks), retriever_names(version.networks)
    roles = {
        "networks-features": features,
        "networks-sources": sources,
        "networks-off": [name for name in version.networks if name not in features + sources],
    }
    lines = (t(key, names=", ".join(names)) for key, names in roles.items() if names)
    return "\n".join([f"{mark} {heading}", _trial_text(version.trial, t), *lines])


def _trial_text(trial: GateResult, t: Translator) -> str:
    """How a training run ended, and the figures behind that if it came to a comparison."""
    text = t(f"trial-{trial.outcome}", examples=trial.examples)
    if trial.challenger is None or trial.incumbent is None or trial.margin is None:
        return text
    figures = t(
        "trial-figures",
        sittings=trial.sittings,
        challenger=round(100 * trial.challenger, 1),
        incumbent=round(100 * trial.incumbent, 1),
        margin=round(100 * trial.margin, 1),
    )
    return f"{text} {figures}"
