"""The settings that hold for the whole service."""

from pydantic import AnyHttpUrl, Field, field_validator

from hearthbeat.service.store.records import Records
from hearthbeat.sources.plans import Strict


class Options(Strict):
    public_url: AnyHttpUrl | None = Field(
        default=None, description="Where phones reach this service."
    )
    heartbeat_url: AnyHttpUrl | None = Field(
        default=None, description="Fetched every minute while well."
    )
    retention_days: int | None = Field(default=None, ge=90, le=36_500)
    escalate_minutes: int = Field(default=15, ge=1, le=240)

    @field_validator("public_url")
    @classmethod
    def _at_the_root(cls, url: AnyHttpUrl | None) -> AnyHttpUrl | None:
        if url and (url.path not in (None, "/") or url.query or url.username):
            raise ValueError("give the host alone, such as https://mum.example.org")
        return url

    def link(self, path: str) -> str | None:
        return f"{str(self.public_url).rstrip('/')}{path}" if self.public_url else None


def options(records: Records) -> Options:
    return Options.model_validate(records.fact("options") or {})


def change_options(records: Records, changes: Options) -> None:
    """Only those that were given."""
    given = changes.model_dump(mode="json", exclude_unset=True)
    records.set_fact("options", (records.fact("options") or {}) | given)
    records.audit("settings changed", detail=", ".join(given))
