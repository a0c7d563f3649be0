"""This system's private channel between two programs of one user."""

import sys

if sys.platform == "win32":
    from cdpchat.extension.pipes import dial, listen, standard_streams
else:
    from cdpchat.extension.sockets import dial, listen, standard_streams

__all__ = ["dial", "listen", "standard_streams"]
