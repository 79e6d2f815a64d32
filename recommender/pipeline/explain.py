"""Why a post is not shown, found by running the very stages that choose a card."""

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import top_k
from recommender.pipeline.filters import covering
from recommender.pipeline.pipeline import Pipeline, rejections
from recommender.state.fingerprints import Fingerprint
from winnow.domain.explanations import HIDING, DropReason, Explanation
from winnow.domain.links import canonical_link, domain_of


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

    for stage, dropped in rejections(pipeline.filters, context, np.ones_like(copies)):
        if dropped[row]:
            return _verdict(context, stage, row)
    candidates = pipeline.retrieve(context, pipeline.eligible(context))
    if row not in candidates.rows:
        return _verdict(context, DropReason.NOT_RETRIEVED, row)
    candidates = pipeline.shortlist(context, candidates)
    if row not in candidates.rows:
        return _verdict(context, DropReason.LIGHT_RANKER, row)
    for stage, dropped in rejections(
        pipeline.late_filters, context, context.catalogue.mask(candidates.rows)
    ):
        if dropped[row]:
            return _verdict(context, stage, row)
    ranked = pipeline.rank(context, pipeline.screen(context, candidates))
    ahead = np.count_nonzero(ranked.values > ranked.values[ranked.rows == row])
    return Explanation(DropReason.WAITING, int(catalogue.post_ids[row]), place=int(ahead) + 1)


def hidden(pipeline: Pipeline, context: RankingContext, limit: int) -> list[Explanation]:
    everything = np.ones(len(context.catalogue), bool)
    masks = {
        s: mask for s, mask in rejections(pipeline.filters, context, everything) if s in HIDING
    }
    newest = top_k(
        context.catalogue.published, limit, np.any([~everything, *masks.values()], axis=0)
    )
    return [_verdict(context, stage, row) for row in newest for stage in masks if masks[stage][row]]


def _verdict(context: RankingContext, stage: DropReason, row: int) -> Explanation:
    post, cause = context.catalogue.posts[row], None
    match stage:
        case DropReason.MUTED_WORD:
            cause = next(one.phrase for one in context.typed.exclusions if one.by_word[row])
        case DropReason.MUTED_TOPIC:
            cause = next(one.phrase for one in context.typed.exclusions if one.by_meaning[row])
        case DropReason.MUTED_DOMAIN:
            cause = covering(context.reader.preferences.muted_domains, domain_of(post.url or ""))
        case DropReason.LANGUAGE:
            cause = post.language
    return Explanation(stage, post.id, cause)
