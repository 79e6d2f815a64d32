"""Installs conda-forge's PostgreSQL and pgvector: `python -m winnow.db.pgserver.download PREFIX`.

It is a program of its own, so that the solver's memory and threads do not stay in the bot.
"""

import asyncio
import platform
import sys
import tomllib
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory


def packages() -> dict[str, list[str]] | None:
    """The channels and the specs for this processor, if there is a build for it."""
    pinned = tomllib.loads(files(__package__).joinpath("packages.toml").read_text())
    return pinned.get(platform.machine())


async def download(prefix: Path, channels: list[str], specs: list[str]) -> None:
    from rattler import Client, Gateway, VirtualPackage, install, solve

    client = Client.default_client()
    with TemporaryDirectory(dir=prefix) as cache:
        gateway = Gateway(Path(cache), client=client)
        records = await solve(channels, specs, gateway, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, Path(cache, "pkgs"), show_progress=False, client=client)


if __name__ == "__main__":
    wanted = packages()
    assert wanted is not None
    try:
        asyncio.run(download(Path(sys.argv[1]), **wanted))
    except Exception as error:
        sys.exit(str(error))
