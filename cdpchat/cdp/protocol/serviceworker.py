"""The ServiceWorker domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command, Event


@attrs.frozen(kw_only=True)
class ServiceWorkerVersion:
    version_id: str
    running_status: str
    target_id: str | None = None


@attrs.frozen(kw_only=True)
class Enable(Command[None]):
    cdp_method = "ServiceWorker.enable"


@attrs.frozen(kw_only=True)
class Disable(Command[None]):
    cdp_method = "ServiceWorker.disable"


@attrs.frozen(kw_only=True)
class StartWorker(Command[None]):
    cdp_method = "ServiceWorker.startWorker"

    scope_url: str = attrs.field(repr=False, metadata={"cdp": "scopeURL"})


@attrs.frozen(kw_only=True)
class WorkerVersionUpdated(Event):
    cdp_method = "ServiceWorker.workerVersionUpdated"

    versions: list[ServiceWorkerVersion]
