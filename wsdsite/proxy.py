"""Reverse-proxy support: the public URL, trusted proxies and the client's IP address."""

import os
import sys
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, urlsplit

from django.conf import settings

if TYPE_CHECKING:
    from django.http import HttpRequest


def parse_public_url() -> SplitResult:
    """Parse `SENSELOOM_URL`, and exit if it is not an HTTP or HTTPS origin.

    All components of the result are empty if the variable is unset.
    """
    raw_url = os.environ.get("SENSELOOM_URL", "").strip().rstrip("/").lower()
    try:
        url = urlsplit(raw_url)
        # Browsers omit the default port from the Origin header.
        if url.port == {"http": 80, "https": 443}.get(url.scheme, -1):
            url = url._replace(netloc=url.netloc.rpartition(":")[0])
        is_origin_only = url.hostname and not (
            url.path or url.query or url.fragment or url.username
        )
        if not raw_url or (
            is_origin_only and url.scheme in ("http", "https") and raw_url.isascii()
        ):
            return url
    except ValueError:
        pass
    sys.exit("senseloom: SENSELOOM_URL must be like https://senses.example.org, with no path.")


def parse_trusted_proxies() -> list[IPv4Network | IPv6Network]:
    """Parse `SENSELOOM_PROXIES` (default: loopback), and exit if a network is invalid."""
    raw_networks = os.environ.get("SENSELOOM_PROXIES") or "127.0.0.1, ::1"
    try:
        return [
            ip_network(network, strict=False) for network in raw_networks.replace(",", " ").split()
        ]
    except ValueError as error:
        sys.exit(f"senseloom: SENSELOOM_PROXIES: {error}.")


def get_client_ip(request: HttpRequest) -> str:
    """Return the rightmost address of `request` that is not in `TRUSTED_PROXIES`.

    Each proxy appends its peer to `X-Forwarded-For`, so entries to the left of the last untrusted
    address may be forged.
    """
    hops = [
        *request.META.get("HTTP_X_FORWARDED_FOR", "").split(","),
        request.META.get("REMOTE_ADDR", ""),
    ]
    client_ip = ""
    for hop in reversed(hops):
        try:
            address = ip_address(hop.strip())
        except ValueError:
            break
        address = getattr(address, "ipv4_mapped", None) or address
        client_ip = str(address)
        if not any(address in network for network in settings.TRUSTED_PROXIES):
            break
    return client_ip
