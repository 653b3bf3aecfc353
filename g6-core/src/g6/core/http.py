"""Downloads from an allow-list of public hosts, bounded in size and time."""

import ipaddress
import re
import socket
import time
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit, urlunsplit

from g6.core import Code, Refusal, require
from g6.core.kernel.deadline import never_cancelled, run_within

if TYPE_CHECKING:
    import httpx

__all__ = [
    "FAILED",
    "NOT_ALLOWED",
    "NOT_INSTALLED",
    "PRIVATE_ADDRESS",
    "TIMEOUT",
    "TOO_LARGE",
    "Download",
    "Fetcher",
]

NOT_INSTALLED = Code("G6_E_HTTP_NOT_INSTALLED", "httpx, which downloads, is not installed.")
NOT_ALLOWED = Code("G6_E_HTTP_NOT_ALLOWED", "The URL, or one that it redirects to, is not on the allow-list.")
PRIVATE_ADDRESS = Code("G6_E_HTTP_PRIVATE_ADDRESS", "The host resolves to an address that is not public.")
TOO_LARGE = Code("G6_E_HTTP_TOO_LARGE", "The download, once decompressed, is past its size limit.")
TIMEOUT = Code("G6_E_HTTP_TIMEOUT", "The download did not finish in time.")
FAILED = Code("G6_E_HTTP_FAILED", "The host could not be reached, or did not give the document.")

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST_NAME = re.compile(r"[a-z0-9.-]+")
_MAX_REDIRECTS = 8
_CONNECT_SECONDS = 10.0
_BUSY = (429, 502, 503, 504)
_PAUSES = (0.5, 1.5)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Download:
    url: str
    """Where the content came from, after redirects."""
    content: bytes
    media_type: str
    charset: str | None


def _resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, 443, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Fetcher:
    """Gets URLs on `hosts` and their subdomains, always over HTTPS and never through a proxy."""

    hosts: Collection[str]
    max_bytes: int
    timeout: float = 60.0
    """Seconds for the whole download, look-ups and redirects included."""
    resolver: Callable[[str], Sequence[str]] = _resolve
    transport: "httpx.BaseTransport | None" = None

    def check(self, url: str) -> str:
        """The URL that would be requested, or a refusal. Needs no network and no httpx."""
        try:
            parts = urlsplit(url.strip())
            port = parts.port
        except ValueError as error:
            raise Refusal(NOT_ALLOWED, f"The URL is malformed: {error}.") from None
        host = (parts.hostname or "").rstrip(".")
        if parts.scheme not in _DEFAULT_PORTS or not _HOST_NAME.fullmatch(host):
            raise Refusal(NOT_ALLOWED, "The URL must start with https:// and a host name.")
        if "@" in parts.netloc or port not in (None, _DEFAULT_PORTS[parts.scheme]):
            raise Refusal(NOT_ALLOWED, f"The URL for `{host}` may not carry credentials or a port.")
        if not any(host == allowed or host.endswith(f".{allowed}") for allowed in self.hosts):
            allowed_hosts = ", ".join(sorted(self.hosts))
            raise Refusal(
                NOT_ALLOWED, f"`{host}` is not an allowed host.", next=f"Use one of: {allowed_hosts}."
            )
        # Rebuilt from the checked parts, so that httpx can't read another host out of it.
        return urlunsplit(("https", host, parts.path, parts.query, ""))

    def get(self, url: str, check_cancelled: Callable[[], None] = never_cancelled) -> Download:
        target = self.check(url)
        require("httpx", package="httpx", code=NOT_INSTALLED)
        import httpx

        try:
            return run_within(self.timeout, lambda: self._follow(httpx.URL(target)), check_cancelled)
        except (TimeoutError, httpx.TimeoutException):
            raise Refusal(TIMEOUT, f"{target} did not arrive within {self.timeout:g} s.") from None
        except (OSError, ValueError, httpx.HTTPError, httpx.InvalidURL, zlib.error) as error:
            raise Refusal(FAILED, f"{target} could not be fetched: {error}") from None

    def _follow(self, url: "httpx.URL") -> Download:
        import httpx

        deadline = time.monotonic() + self.timeout
        # Connections are pooled by address, so a kept one would skip the next host's certificate check.
        with self.transport or httpx.HTTPTransport(
            limits=httpx.Limits(max_keepalive_connections=0)
        ) as transport:
            for _ in range(_MAX_REDIRECTS + 1):
                with closing(self._send_patiently(transport, url, deadline)) as response:
                    if response.has_redirect_location:
                        url = httpx.URL(self.check(str(url.join(response.headers["location"]))))
                        continue
                    if response.status_code != httpx.codes.OK:
                        raise Refusal(FAILED, f"{url} answered with HTTP status {response.status_code}.")
                    media_type = response.headers.get("content-type", "").split(";")[0].strip().lower()
                    content = self._read(response, url, deadline)
                    return Download(str(url), content, media_type, response.charset_encoding)
        raise Refusal(FAILED, f"Gave up at {url} after {_MAX_REDIRECTS} redirects.")

    def _send_patiently(
        self, transport: "httpx.BaseTransport", url: "httpx.URL", deadline: float
    ) -> "httpx.Response":
        """Asks a busy host again, after the wait that it names, if that fits in half the time left."""
        for pause in _PAUSES:
            response = self._send(transport, url)
            asked = response.headers.get("retry-after", "")
            wait = float(asked) if asked.isdecimal() else pause
            if response.status_code not in _BUSY or wait > (deadline - time.monotonic()) / 2:
                return response
            response.close()
            time.sleep(wait)
        return self._send(transport, url)

    def _send(self, transport: "httpx.BaseTransport", url: "httpx.URL") -> "httpx.Response":
        """Connect to an address that was checked, so that a second look-up can't give another."""
        import httpx

        host = url.raw_host.decode("ascii")
        addresses = self.resolver(host)
        if not all(map(_is_public, addresses)):
            raise Refusal(PRIVATE_ADDRESS, f"`{host}` resolves to an address that is not public.")
        headers = {"Host": host, "Accept": "*/*", "Accept-Encoding": "gzip", "User-Agent": "g6"}
        timeout = httpx.Timeout(self.timeout, connect=min(self.timeout, _CONNECT_SECONDS))
        extensions = {"sni_hostname": host, "timeout": timeout.as_dict()}
        failure = "it has no address"
        for address in addresses:
            request = httpx.Request(
                "GET", url.copy_with(host=address), headers=headers, extensions=extensions
            )
            try:
                return transport.handle_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failure = str(error)
        raise Refusal(FAILED, f"Could not connect to `{host}`: {failure}.")

    def _read(self, response: "httpx.Response", url: "httpx.URL", deadline: float) -> bytes:
        encoding = response.headers.get("content-encoding", "identity").strip().lower()
        if encoding not in ("identity", "gzip"):
            raise Refusal(FAILED, f"{url} came in an encoding that was not asked for.")
        too_large = Refusal(TOO_LARGE, f"{url} is larger than the limit of {self.max_bytes:,} bytes.")
        declared = response.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > self.max_bytes:
            raise too_large
        # httpx inflates each chunk whole; zlib can stop at the limit.
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 16) if encoding == "gzip" else None
        content = bytearray()
        for chunk in response.iter_raw():
            room = self.max_bytes - len(content)
            content += inflater.decompress(chunk, room + 1) if inflater else chunk
            if max(len(content), response.num_bytes_downloaded) > self.max_bytes:
                raise too_large
            if time.monotonic() > deadline:
                raise TimeoutError
        if inflater and (not inflater.eof or inflater.unused_data):
            raise Refusal(FAILED, f"{url} did not arrive as one whole gzip stream.")
        return bytes(content)


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        # These forms carry an IPv4 address, which is where the packets end up.
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        carried = address.ipv4_mapped or address.sixtofour or translated
        if carried:
            return _is_public(str(carried))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
