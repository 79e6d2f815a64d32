from winnow.app.settings import Settings
from winnow.domain.clock import system_clock
from winnow.ingest.http.fetch import Fetcher, FetchLimits


def open_fetcher(settings: Settings) -> Fetcher:
    limits = FetchLimits(max_bytes=settings.max_feed_mb * 2**20, seconds=settings.fetch_seconds)
    return Fetcher(system_clock, settings.allowed_private_hosts, limits, settings.outbound_proxy())
