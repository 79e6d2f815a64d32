"""What has to be set before Ray is imported. By default it contacts outside addresses."""

import os
import site
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from winnow.app.settings import Settings, as_environment


@contextmanager
def ray_environment(settings: Settings) -> Iterator[Path | None]:
    """Yields the private home of a local cluster, or None if RAY_ADDRESS names another."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Or a call that outlives the cluster would start another, without the private home.
    os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
    os.environ.setdefault("RAY_DEDUP_LOGS", "0")  # Or one replica's lines hide another's.
    if os.environ.get("RAY_ADDRESS", "") not in ("", "local"):
        yield None
        return
    # Not TMPDIR, which may be too long for the paths of Ray's sockets.
    with TemporaryDirectory(prefix="winnow-ray-", dir="/tmp") as home:
        # Without this file, Ray asks the metadata addresses of three clouds where it is.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # For the encoder.
        os.environ.update(
            as_environment(settings),
            HOME=home,
            PYTHONUSERBASE=site.getuserbase(),
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Loopback only, on Linux too.
            RAY_AUTH_MODE="token",  # Or any local user could have Ray run code as this one.
        )
        yield Path(home)
