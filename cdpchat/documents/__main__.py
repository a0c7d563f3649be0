"""The process that reads one document: bytes come in, and its `Document` goes out as JSON."""

import json
import sys
from contextlib import suppress

from cdpchat.documents import MAX_SECONDS, TOO_LARGE, PastLimit
from cdpchat.documents.reading import Reading

MAX_MEMORY_BYTES = 2 * 2**30


def main() -> int:
    _limit_ourselves()
    reading = Reading()
    try:
        reading.add_file("", sys.stdin.buffer.read())
    except (PastLimit, MemoryError) as error:
        reason = str(error) if isinstance(error, PastLimit) else "takes over 2 GB to read"
        sys.stdout.write(reason)
        return TOO_LARGE
    json.dump([reading.document.sections, reading.document.unread], sys.stdout)
    return 0


def _limit_ourselves() -> None:
    """The limit on time is for when our parent has gone, and cannot end us."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_AS: MAX_MEMORY_BYTES, resource.RLIMIT_CPU: 2 * MAX_SECONDS}
        for kind, limit in limits.items():
            with suppress(ValueError, OSError):  # macOS has no limit on memory.
                resource.setrlimit(kind, (limit, limit))


if __name__ == "__main__":
    sys.exit(main())
