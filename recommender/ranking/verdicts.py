"""Why a post is not shown, found by running the very stages that choose a card."""

import numpy as np

from domain.links import canonical_link, domain_of
from domain.verdicts import HIDING, Stage, Verdict
from recommender.arrays import best
from recommender.ranking.filters import covering
from recommender.ranking.pipeline import Pipeline, rejections
from recommender.ranking.request import Request
from recommender.state.fingerprints import Fingerprint


def explain(pipeline: Pipeline, request: Request, link: str) -> Verdict:
    """Where several sources carry the link, a copy that was shown counts, or else the newest."""
    catalogue = request.catalogue
    copies = request.visible & (
        catalogue.fingerprints[:, Fingerprint.LINK] == hash(canonical_link(link))
    )
    if not (canonical_link(link) and copies.any()):
        return Verdict(Stage.UNKNOWN)
    shown = copies & request.seen
    (row,) = best(catalogue.published, 1, shown if shown.any() else copies)

    for stage, dropped in rejections(pipeline.filters, request, np.ones_like(copies)):
        if dropped[row]:
            return _verdict(request, stage, row)
    candidates = pipeline.retrieve(request, pipeline.eligible(request))
    if row not in candidates.rows:
        return _verdict(request, Stage.NOT_RETRIEVED, row)
    candidates = pipeline.shortlist(request, candidates)
    if row not in candidates.rows:
        return _verdict(request, Stage.LIGHT_RANKER, row)
    for stage, dropped in rejections(pipeline.late_filters, request, request.mask(candidates.rows)):
        if dropped[row]:
            return _verdict(request, stage, row)
    ranked = pipeline.rank(request, pipeline.screen(request, candidates))
    ahead = np.count_nonzero(ranked.values > ranked.values[ranked.rows == row])
    return Verdict(Stage.WAITING, int(catalogue.post_ids[row]), place=int(ahead) + 1)


def hidden(pipeline: Pipeline, request: Request, limit: int) -> list[Verdict]:
    everything = np.ones(len(request.catalogue), bool)
    masks = {
        s: mask for s, mask in rejections(pipeline.filters, request, everything) if s in HIDING
    }
    newest = best(
        request.catalogue.published, limit, np.any([~everything, *masks.values()], axis=0)
    )
    return [_verdict(request, stage, row) for row in newest for stage in masks if masks[stage][row]]


def _verdict(request: Request, stage: Stage, row: int) -> Verdict:
    post, cause = request.catalogue.posts[row], None
    match stage:
        case Stage.MUTED_WORD:
            cause = next(one.phrase for one in request.exclusions if one.by_word[row])
        case Stage.MUTED_TOPIC:
            cause = next(one.phrase for one in request.exclusions if one.by_meaning[row])
        case Stage.MUTED_DOMAIN:
            cause = covering(request.reader.preferences.muted_domains, domain_of(post.url or ""))
        case Stage.LANGUAGE:
            cause = post.language
    return Verdict(stage, post.id, cause)
