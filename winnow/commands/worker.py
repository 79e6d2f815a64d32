from winnow.settings import Settings


async def worker(settings: Settings) -> None:
    raise NotImplementedError
