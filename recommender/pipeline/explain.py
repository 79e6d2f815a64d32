"""Why a post is not shown, read from the trace of the reader's next card."""

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import top_k
from recommender.pipeline.pipeline import Pipeline
from recommender.pipeline.trace import Trace
from recommender.state.fingerprints import Fingerprint
from winnow.domain.explanations import HIDING, DropReason, Explanation
from winnow.domain.links import canonical_link, covering_domains, domain_of


def explain(pipeline: Pipeline, context: RankingContext, link: str) -> Explanation:
    """Where several sources carry the link, a copy that was shown counts, or else the newest."""
    catalogue = context.catalogue
    copies = context.posts.visible & (
        catalogue.fingerprints[:, Fingerprint.LINK] == hash(canonical_link(link))
    )
    if not (canonical_link(link) and copies.any()):
        return Explanation(DropReason.UNKNOWN)
    shown = copies & context.posts.seen
    (row,) = top_k(catalogue.published, 1, shown if shown.any() else copies)

    trace = pipeline.run(context)
    if (ranked := trace.ranked) and row in ranked.rows:
        ahead = np.count_nonzero(ranked.values > ranked.values[ranked.rows == row])
        return Explanation(DropReason.WAITING, int(catalogue.post_ids[row]), place=int(ahead) + 1)
    return _with_cause(context, trace.drop_reason(row), row)


def hidden(pipeline: Pipeline, context: RankingContext, limit: int) -> list[Explanation]:
    """The newest posts that a filter hides for what they are."""
    pipeline.eligible(context, trace := Trace())
    is_hidden = np.zeros(len(context.catalogue), bool)
    for stage in trace.stages:
        is_hidden |= stage.dropped & (stage.reason in HIDING)
    newest = top_k(context.catalogue.published, limit, is_hidden)
    return [_with_cause(context, trace.drop_reason(row), row) for row in newest]


def _with_cause(context: RankingContext, reason: DropReason, row: int) -> Explanation:
    post, cause = context.catalogue.posts[row], None
    match reason:
        case DropReason.MUTED_WORD:
            cause = next(one.phrase for one in context.typed.exclusions if one.by_word[row])
        case DropReason.MUTED_TOPIC:
            cause = next(one.phrase for one in context.typed.exclusions if one.by_meaning[row])
        case DropReason.MUTED_DOMAIN:
            muted = context.reader.preferences.muted_domains
            cause = covering_domains(muted, domain_of(post.url or ""))[0]
        case DropReason.LANGUAGE:
            cause = post.language
    return Explanation(reason, post.id, cause)
