import re

from tests.support.bot_process import winnow


async def test_the_demo_chats_with_piped_input(tmp_path):
    async with winnow("demo", "--language", "ru", data_dir=tmp_path) as demo:
        await demo.type_and_close(
            "космос, базы данных\r\n\n1\n👍\n4\n1\n❓\n◀\n/saved\n/interests\n"
        )
        assert await demo.ended() == 0, demo.log
    assert "О чём вам интересно читать?" in demo.log
    assert len(re.findall(r"• космос — \d+ пост", demo.log)) == 2
    assert len(re.findall("🎯 (космос|базы данных)", demo.log)) == 2
    for words in ("✓ 👍", "[1] ✓ 🔖 Сохранить", "Почему я показал", "Сохранённые посты (1)"):
        assert words in demo.log
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]
    assert not list(tmp_path.rglob("postmaster.pid"))
