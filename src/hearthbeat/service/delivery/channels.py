"""Handing a message to Apprise. Its URLs are secrets, and never reach a log or an error."""

import logging
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from apprise import Apprise


def _channel(url: str) -> "Apprise":
    import apprise

    logging.getLogger("apprise").disabled = True  # it logs topics and webhook paths
    # Its icons are links to another host, which every phone would then fetch.
    look: dict[str, Any] = {"app_id": "Hearthbeat", "app_desc": "Hearthbeat", "app_url": ""}
    asset = apprise.AppriseAsset(**look, image_url_mask="", image_url_logo="", async_mode=False)
    channel = apprise.Apprise(asset=asset)
    channel.add(url)
    return channel


def warm_up() -> None:
    """Apprise takes a second to load its providers, which the first alert should not wait for."""
    _channel("json://127.0.0.1")


def check_url(url: str) -> str:
    if len(_channel(url := url.strip())) != 1:
        raise ValueError(
            "give one Apprise URL, such as ntfys://ntfy.example.org/topic or "
            "mailtos://user:password@example.org"
        )
    return url


def send(url: str, title: str, body: str, *, is_urgent: bool = False) -> bool:
    from apprise import NotifyFormat, NotifyType, OverflowMode

    channel = _channel(url)
    for service in channel:
        # Left to the provider, a long message is refused or loses its link.
        if service.overflow_mode == OverflowMode.UPSTREAM:
            service.overflow_mode = OverflowMode.SPLIT
    kind = NotifyType.FAILURE if is_urgent else NotifyType.INFO
    return bool(channel.notify(body, title, kind, body_format=NotifyFormat.TEXT))
