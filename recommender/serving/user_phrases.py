"""Encodes what readers typed ahead of ranking, where the encoder would hold up a whole batch."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from cachetools import TTLCache

from recommender.core.encoder import Encoder
from recommender.serving.resources import ServingResources
from recommender.serving.state_sync import CACHED_READERS
from recommender.state.reader import ReaderState
from winnow.db.accounts import phrases

ENCODED_SECONDS = 3600


class UserPhrases(NamedTuple):
    """One reader's interests and exclusions."""

    reader_id: int
    interests: tuple[str, ...]
    exclusions: tuple[str, ...]

    @classmethod
    def of(cls, reader: ReaderState) -> Self:
        typed = reader.preferences
        return cls(reader.id, tuple(typed.interests.values()), tuple(typed.exclusions.values()))


class PhraseEncoder:
    """Fills the user models' caches, and remembers for whom it has."""

    def __init__(self, resources: ServingResources, encoder: Encoder, encoder_id: int) -> None:
        self.user_models = resources.build_user_models(encoder)
        self._resources, self._encoder, self._encoder_id = resources, encoder, encoder_id
        self._encoded: TTLCache[int, UserPhrases] = TTLCache(CACHED_READERS, ENCODED_SECONDS)

    def is_encoded(self, typed: UserPhrases) -> bool:
        return self._encoded.get(typed.reader_id) == typed

    async def encode_queries(self, texts: Sequence[str]) -> None:
        await self._resources.executors.foreground(lambda: self.user_models.search.prepare(texts))

    async def encode(self, typed: UserPhrases) -> None:
        """The vectors are stored too, for the fallback feed, which has no encoder."""
        user_models, texts = self.user_models, [*typed.interests, *typed.exclusions]

        def work() -> phrases.Meanings:
            user_models.prepare(typed.interests, typed.exclusions)
            return dict(zip(texts, user_models.search.queries(texts), strict=True))

        meanings = await self._resources.executors.foreground(work)
        async with self._resources.database.transaction() as tx:
            await phrases.keep(tx, typed.reader_id, self._encoder_id, meanings)
        self._encoded[typed.reader_id] = typed

    def forget_readers(self) -> None:
        """Drops every cached phrase, since some may be those of a reader who was erased."""
        self._encoder.forget_phrases()
        self.user_models = self._resources.build_user_models(self._encoder)
        self._encoded.clear()
