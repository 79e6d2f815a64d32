from collections.abc import Callable

from recommender.interface import Recommender


async def embed_backlog(
    recommender: Recommender, on_progress: Callable[[int], None] = lambda _: None
) -> None:
    while embedded := await recommender.embed_batch():
        on_progress(embedded)
    await recommender.refresh()
