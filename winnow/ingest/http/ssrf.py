"""Keeps readers' addresses out of the operator's private network (SSRF)."""

import asyncio
import re
import socket
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from winnow.domain.errors import WinnowError
from winnow.ingest.addresses import Host
from winnow.ingest.errors import Fault, SourceError

IPAddress = IPv4Address | IPv6Address

FAKE_ADDRESSES = IPv4Network("198.18.0.0/15")
"""Tunnels such as Clash and sing-box resolve every name into this block."""

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Before 3.11.10, `is_global` is true of most of this block, where some clouds keep metadata.
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")
_RULE = re.compile(r"(?:\[(?P<bracketed>.+)\]|(?P<plain>[^:]+))(?::(?P<port>\d{1,5}))?")
_HOST_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*\.?")


def is_public(address: IPAddress) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not (address.is_multicast or address in _PROTOCOL_ASSIGNMENTS)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if embedded := address.ipv4_mapped or address.sixtofour:
        return is_public(embedded)
    return address in _GLOBAL_UNICAST and address.is_global


class AddressGuard:
    """Keeps fetches away from private addresses, but for those that the operator allows."""

    def __init__(self, allowed_private_hosts: Collection[str]) -> None:
        self._rules = [_AllowRule.parse(entry.strip()) for entry in allowed_private_hosts]

    def lists(self, host: Host) -> bool:
        """Whether the operator has named this host, or the range of its literal IP address."""
        address = None
        with suppress(ValueError):
            address = ip_address(host.name)
        return any(rule.covers(host.name, address, host.port) for rule in self._rules)

    async def resolve(self, host: str, port: int) -> list[str]:
        """The IP addresses to connect to. One forbidden answer refuses the whole host.

        Judging the resolver's answers, not the name, also covers spellings such as `0x7f.1`.
        """
        loop = asyncio.get_running_loop()
        try:
            answers = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except OSError:
            raise SourceError(Fault.UNREACHABLE) from None
        addresses = dict.fromkeys(ip_address(answer[4][0]) for answer in answers)
        refused = [
            address
            for address in addresses
            if not is_public(address)
            and not any(rule.covers(host, address, port) for rule in self._rules)
        ]
        if refused:
            is_fake = any(one in FAKE_ADDRESSES for one in refused) and not _is_literal(host)
            raise SourceError(Fault.FAKE_ADDRESS if is_fake else Fault.PRIVATE_ADDRESS)
        return [str(address) for address in addresses]


def _is_literal(host: str) -> bool:
    """An IPv4 address in any of its spellings."""
    try:
        return bool(socket.inet_aton(host))
    except OSError:
        return False


@dataclass(frozen=True, slots=True)
class _AllowRule:
    """One entry of WINNOW_ALLOWED_PRIVATE_HOSTS."""

    target: str | IPv4Network | IPv6Network
    port: int | None

    @classmethod
    def parse(cls, entry: str) -> "_AllowRule":
        target, port = entry, None
        if parts := _RULE.fullmatch(entry):
            target = parts["bracketed"] or parts["plain"]
            port = int(parts["port"]) if parts["port"] else None
        with suppress(ValueError):
            return cls(ip_network(target, strict=False), port)
        if not _HOST_NAME.fullmatch(target):
            raise WinnowError(
                "Each of WINNOW_ALLOWED_PRIVATE_HOSTS must be a host name, an IP address or a "
                "CIDR range, with an optional :port and without http:// or a path."
            )
        return cls(target.lower().removesuffix("."), port)

    def covers(self, host: str, address: IPAddress | None, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if isinstance(self.target, str):
            return host == self.target
        return address is not None and address in self.target
