from domain.errors import WinnowError
from recommender.caches import ByteCache
from recommender.encoder import Encoder
from recommender.interests.article import ArticleVectors
from recommender.interests.exclusions import Exclusions
from recommender.interests.expansion import Expansion
from recommender.interests.hybrid import Hybrid
from recommender.interests.language_model import LanguageModel
from recommender.interests.relevance import InterestModel
from recommender.interests.variants import InterestVariant
from recommender.models.capsules import markov_start
from recommender.ranking.request import Understanding

CACHE_MB = 32


def build_understanding(
    encoder: Encoder,
    variant: InterestVariant = InterestVariant.HYBRID,
    language_model: LanguageModel | None = None,
    cache_mb: int = CACHE_MB,
) -> Understanding:
    search = Hybrid(encoder)
    vector_each = variant in (InterestVariant.A, InterestVariant.A_J, InterestVariant.B_A)
    interests: InterestModel
    if variant is InterestVariant.HYBRID:
        interests = search
    elif not variant.needs_language_model:
        with_feedback = variant in (InterestVariant.J, InterestVariant.A_J)
        interests = ArticleVectors(encoder, search, vector_each, with_feedback)
    elif language_model:
        interests = Expansion(encoder, language_model, search, vector_each=vector_each)
    else:
        raise WinnowError(f"The variant {variant} needs WINNOW_LLM_URL and WINNOW_LLM_MODEL.")
    return Understanding(interests, search, Exclusions(search), markov_start, ByteCache(cache_mb))
