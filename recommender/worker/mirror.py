"""Keeps a State in step with the database."""

from collections.abc import Awaitable, Callable, Iterable
from itertools import islice

from domain.events import Event
from domain.sources import Audience
from recommender.state.fold import State
from recommender.state.reader import ReaderState
from recommender.worker.versions import Version
from storage import changes, events, vectors
from storage.changes import Changes, Moment
from storage.database import Database, Transaction

OffLoop = Callable[[Callable[[], None]], Awaitable[None]]

CACHED_READERS = 5000
HEADROOM = 1.25
EVENTS_ON_LOOP = 50  # Folding so few takes less than handing them to a thread.


class Mirror:
    """Only grows. To shed old and erased posts, it is replaced by a newly loaded one."""

    def __init__(
        self,
        database: Database,
        encoder_id: int,
        state: State,
        window: int,
        version: Version,
        off_loop: OffLoop,
    ) -> None:
        self.state = state
        self._database = database
        self._encoder_id = encoder_id
        self._window = window
        self._version = version
        self._off_loop = off_loop
        self._moment = Moment("")
        self._held_for_readers = 0
        self._holds_erased_posts = False
        self.holds_erased_readers = False

    async def load(self) -> None:
        async with self._database.snapshot() as tx:
            await self._fold(tx, await changes.live_window(tx, self._encoder_id, self._window))

    @property
    def is_due_for_reload(self) -> bool:
        live = len(self.state.catalogue) - self._held_for_readers
        is_overgrown = live > HEADROOM * self._window or len(self.state.readers) > CACHED_READERS
        return is_overgrown or self._holds_erased_posts or self.holds_erased_readers

    async def catch_up(self) -> None:
        async with self._database.snapshot() as tx:
            await self._catch_up(tx)

    async def reader(self, reader_id: int) -> ReaderState:
        """Catches up, and loads the reader if this is the first that is heard of them."""
        async with self._database.snapshot() as tx:
            await self._catch_up(tx)
            if reader_id not in self.state.readers:
                await self._load_reader(tx, reader_id, await events.of_readers(tx, [reader_id]))
        return self.state.readers[reader_id]

    async def hold(self, post_id: int) -> None:
        """Brings in a post from outside the window."""
        async with self._database.snapshot() as tx:
            await self._catch_up(tx)
            await self._hold(tx, [post_id])

    async def _catch_up(self, tx: Transaction) -> None:
        news = await changes.since(tx, self._encoder_id, self._moment)
        for source in news.sources:
            if source.audience is Audience.NOBODY and source.id in self.state.catalogue.source_ids:
                self._holds_erased_posts = True
        for reader_id in news.erased_readers:
            self.state.readers.pop(reader_id, None)
            self.holds_erased_readers = True
        await self._fold(tx, news)

    async def _fold(self, tx: Transaction, news: Changes) -> None:
        # A post may be answered before it gets here: imported ones are embedded after their events.
        arrivals = [post.id for post in news.posts.posts] if news.posts else []
        past = await events.about_posts(tx, arrivals) if arrivals else []

        def fold() -> None:
            self.state.put_sources(news.sources)
            if news.posts:
                self.state.put_posts(news.posts, past)
            for event in news.events:
                self.state.apply(event)

        if news.posts or len(news.events) > EVENTS_ON_LOOP:
            await self._off_loop(fold)
        else:
            fold()
        if arrivals and self._version.tuned:
            await self._version.tuned.index(tx, self.state.catalogue, arrivals)
        self._moment = news.until

    async def _load_reader(self, tx: Transaction, reader_id: int, past: list[Event]) -> None:
        """Posts that the reader answered come too, even if they have left the window."""
        reader = ReaderState.after(reader_id, past)
        # Twice the history, since the daily vector reads a window that ends at midnight.
        latest = islice(reversed(reader.steps), 2 * self._version.stack.history)
        await self._hold(tx, {*reader.latest_answers(), *latest})
        self.state.readers[reader_id] = reader

    async def _hold(self, tx: Transaction, post_ids: Iterable[int]) -> None:
        if missing := [post for post in post_ids if post not in self.state.catalogue.row_of]:
            old = await vectors.of_posts(tx, self._encoder_id, missing)
            await self._fold(tx, Changes(self._moment, [], old, []))
            self._held_for_readers += len(old.posts)
