"""The pipeline's traces as Prometheus metrics, for whichever process ranks."""

from prometheus_client import Counter, Summary

from recommender.pipeline.trace import Trace

STAGE_SECONDS = Summary(
    "winnow_stage_seconds", "Time in a stage of the ranking.", ["stage"], registry=None
)
STAGE_POSTS = Counter(
    "winnow_stage_posts", "Posts into and out of a stage.", ["stage", "direction"], registry=None
)


def observe(trace: Trace) -> None:
    for stage in trace.stages:
        STAGE_SECONDS.labels(stage.name).observe(stage.seconds)
        for direction, count in zip(("in", "out"), stage.counts, strict=True):
            STAGE_POSTS.labels(stage.name, direction).inc(count)
