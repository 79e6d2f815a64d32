"""A reader who has used everything, so that there is something of each kind to protect."""

from tests.support.chatting import ask, feed, forward, tap, walk


async def live_a_little(bot, web, secret):
    """All that the reader types, and all that their private source says, holds `secret`."""
    user = bot.telegram.user(name=f"{secret}son")
    web.serve(f"/{secret}", feed(f"{secret} diary", f"{secret} at dawn", f"Nobody saw {secret}"))
    await ask(user, web.url(f"/{secret}"))
    await bot.embedded()
    await ask(user, f"/interests {secret}")
    await ask(user, f"/mute {secret}ology")
    await ask(user, f"/mute {secret}.example.com")
    (card,) = await tap(user, await ask(user, f"/search {secret} at dawn"), "1")
    await tap(user, card, "👍")
    await walk(user, card, "⋯", "Save", "Follow the source", "Report")
    await walk(user, *await forward(user, f"An example about {secret}"), "I want posts like this")
    await bot.embedded()
    await walk(user, await bot.digest(user), "👍 1", "👎 2", "👍 3")
    return user
