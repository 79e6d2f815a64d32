from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Address:
    """Where a server listens."""

    host: str
    port: int

    @classmethod
    def parse(cls, typed: str) -> Self:
        """A bare port is on loopback."""
        typed = typed.strip()
        parts = urlsplit(f"//:{typed}" if typed.isdigit() else f"//{typed}")
        if not parts.port or parts.path:
            raise ValueError("it should look like 8080, 0.0.0.0:8080 or [::1]:8080")
        return cls(parts.hostname or "127.0.0.1", parts.port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
