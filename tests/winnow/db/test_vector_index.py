from tests.support.chatting import eventually
from tests.support.rows import ask, connected
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.db.content import vector_index
from winnow.db.database import Lock

INDEX = f"'{vector_index.INDEX_PREFIX}1'::regclass"


async def test_an_unfinished_index_is_replaced_only_when_nobody_is_building_it(
    database, monkeypatch
):
    monkeypatch.setattr(vector_index, "SAFE_FROM", (0, 8))
    state = f"SELECT (indexrelid::int, indisvalid) FROM pg_index WHERE indexrelid = {INDEX}"
    await vector_index.build(database, 1, 8)
    await ask(database.url, f"UPDATE pg_index SET indisvalid = false WHERE indexrelid = {INDEX}")
    unfinished = await ask(database.url, state)

    async with connected(database.url) as builder:
        await builder.execute("SELECT pg_advisory_lock($1)", Lock.SEARCH_INDEX.value)
        await vector_index.build(database, 1, 8)
    assert await ask(database.url, state) == unfinished

    async def is_rebuilt():  # The server frees a closed connection's lock a moment later.
        await vector_index.build(database, 1, 8)
        return (await ask(database.url, state))[1]

    await eventually(is_rebuilt)


async def test_a_pgvector_with_faults_builds_no_index_and_drops_one_that_it_finds(
    database, monkeypatch
):
    count = "SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%hnsw%'"
    monkeypatch.setattr(vector_index, "SAFE_FROM", (0, 8))
    await vector_index.build(database, 1, 8)
    async with open_database(Settings(database_url=database.url)):
        assert await ask(database.url, count) == 1

    # As in a data folder that was made under a newer library than the one which now runs.
    await ask(database.url, "UPDATE pg_extension SET extversion = '99.0' WHERE extname = 'vector'")
    monkeypatch.setattr(vector_index, "SAFE_FROM", (99,))
    async with open_database(Settings(database_url=database.url)):
        await vector_index.build(database, 1, 8)
        assert await ask(database.url, count) == 0
