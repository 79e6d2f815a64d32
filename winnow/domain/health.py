from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Health:
    """The recommender's own account of itself."""

    encoder: str
    device: str
    model_id: int | None
    live_posts: int
    backlog: int
    """How many posts wait to be embedded."""
    reembedding: int
    """How many a new encoder, or a newly tuned one, must embed before it serves."""
