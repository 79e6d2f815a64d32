"""The operator's proxy, and the hosts that are reached without it."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SCHEMES = {"http": "http", "socks": "socks5", "socks5": "socks5", "socks5h": "socks5"}


def proxy_url(typed: str) -> str:
    """The spelling that every client takes. Raises ValueError, without quoting the password."""
    typed = typed.strip()
    try:
        parts = urlsplit(typed if "://" in typed else f"http://{typed}")
        if parts.hostname and parts.port and parts.path in ("", "/"):
            return f"{_SCHEMES[parts.scheme]}://{parts.netloc}"
    except (KeyError, ValueError):
        pass
    raise ValueError("it should look like socks5://user:password@host:1080 or http://host:3128")


@dataclass(frozen=True)
class Proxy:
    """The outbound proxy, and the hosts that bypass it."""

    url: str = field(repr=False)
    no_proxy: tuple[str, ...] = ()

    def covers(self, host: str) -> bool:
        return not proxy_bypass_environment(host.strip("[]"), {"no": self._direct_hosts})

    def environment(self) -> dict[str, str]:
        """For the libraries that take a proxy in no other way: the model hub's and conda's."""
        url = self.url.replace("socks5:", "socks5h:", 1)  # The proxy looks names up.
        variables = dict.fromkeys(("all_proxy", "http_proxy", "https_proxy"), url)
        variables["no_proxy"] = self._direct_hosts
        return variables | {name.upper(): value for name, value in variables.items()}

    @property
    def _direct_hosts(self) -> str:
        return "*" if "*" in self.no_proxy else ",".join(dict.fromkeys(_LOOPBACK + self.no_proxy))
