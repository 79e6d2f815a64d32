from domain.clock import system_clock
from sources.fetch import Fetcher, FetchLimits
from winnow.settings import Settings


def open_fetcher(settings: Settings) -> Fetcher:
    limits = FetchLimits(max_bytes=settings.max_feed_mb * 2**20, seconds=settings.fetch_seconds)
    return Fetcher(system_clock, settings.allowed_private_hosts, limits, settings.outbound_proxy())
