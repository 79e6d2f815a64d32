import pytest

from storage import search
from storage.database import Lock
from storage.server import has_vector_maths
from tests.conversation.chatting import eventually
from tests.storage.rows import ask, connected

INDEX = f"'{search.INDEX_PREFIX}1'::regclass"


@pytest.mark.skipif(not has_vector_maths(), reason="The embedded pgvector needs AVX-512")
async def test_an_unfinished_index_is_replaced_only_when_nobody_is_building_it(database):
    state = f"SELECT (indexrelid::int, indisvalid) FROM pg_index WHERE indexrelid = {INDEX}"
    await search.build_index(database, 1, 8)
    await ask(database.url, f"UPDATE pg_index SET indisvalid = false WHERE indexrelid = {INDEX}")
    unfinished = await ask(database.url, state)

    async with connected(database.url) as builder:
        await builder.execute("SELECT pg_advisory_lock($1)", Lock.SEARCH_INDEX.value)
        await search.build_index(database, 1, 8)
    assert await ask(database.url, state) == unfinished

    async def is_rebuilt():  # The server frees a closed connection's lock a moment later.
        await search.build_index(database, 1, 8)
        return (await ask(database.url, state))[1]

    await eventually(is_rebuilt)
