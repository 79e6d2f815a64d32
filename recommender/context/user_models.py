"""The models that make sense of a reader, whoever they are."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from recommender.core.arrays import Floats, Rows
from recommender.core.caches import ByteCache
from recommender.core.encoder import Encoder
from recommender.interests.exclusions import Exclusions
from recommender.interests.expansion import Expansion
from recommender.interests.hybrid import HybridSearch
from recommender.interests.language_model import LanguageModel
from recommender.interests.prf import MultiVectorPrf
from recommender.interests.relevance import InterestModel
from recommender.interests.variants import InterestVariant
from recommender.profile.capsules import Start, markov_start
from recommender.state.catalogue import Catalogue
from winnow.domain.errors import WinnowError

if TYPE_CHECKING:
    from recommender.context.context import RankingContext

CACHE_MB = 32
DAILY_STATES_MB = 16

ScoreFn = Callable[[Rows], Mapping[str, Floats]]
"""A network's scores of some posts for one reader. The overall one is named `score`.
It must not hold the context, whose megabytes would then wait for the garbage collector."""


class Network(Protocol):
    """A trained model of readers and posts. A post's scores depend on no other post."""

    @property
    def history(self) -> int:
        """How many of a reader's latest answers it reads as a sequence."""

    def index(self, catalogue: Catalogue, rows: Rows | None = None) -> None:
        """Does ahead of a request whatever depends on the posts alone."""

    def prepare(self, contexts: Sequence["RankingContext"]) -> None:
        """Does for several requests together what `scorer` would do for each."""

    def scorer(self, context: "RankingContext") -> ScoreFn: ...


@dataclass(frozen=True)
class UserModels:
    """One encoder's models of readers, with the caches that they share between requests."""

    interests: InterestModel
    search: HybridSearch
    """Counts matches and finds exclusions, whichever model ranks the interests."""
    exclusions: Exclusions
    capsule_start: Start
    attention: ByteCache
    """Where networks keep what they have read of each active reader's history."""
    daily_states: ByteCache = field(default_factory=lambda: ByteCache(DAILY_STATES_MB))
    """Apart, or a few whole histories would push out thousands of these."""
    networks: Mapping[str, Network] = field(default_factory=dict)

    def prepare(self, interests: Sequence[str], other_phrases: Sequence[str]) -> None:
        self.search.prepare([*interests, *other_phrases])
        if interests:
            self.interests.prepare(interests)

    def forget_posts(self) -> None:
        """Frees what was kept about a catalogue that has been replaced."""
        self.search.forget_posts()
        self.attention.clear()
        self.daily_states.clear()


def build_user_models(
    encoder: Encoder,
    variant: InterestVariant = InterestVariant.HYBRID,
    language_model: LanguageModel | None = None,
    cache_mb: int = CACHE_MB,
) -> UserModels:
    search = HybridSearch(encoder)
    vector_each = variant in (InterestVariant.A, InterestVariant.A_J, InterestVariant.B_A)
    interests: InterestModel
    if variant is InterestVariant.HYBRID:
        interests = search
    elif not variant.needs_language_model:
        with_feedback = variant in (InterestVariant.J, InterestVariant.A_J)
        interests = MultiVectorPrf(encoder, search, vector_each, with_feedback)
    elif language_model:
        interests = Expansion(encoder, language_model, search, vector_each=vector_each)
    else:
        raise WinnowError(f"The variant {variant} needs WINNOW_LLM_URL and WINNOW_LLM_MODEL.")
    return UserModels(interests, search, Exclusions(search), markov_start, ByteCache(cache_mb))
