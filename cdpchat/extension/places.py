"""Where the extension and its host are kept."""

import base64
import hashlib
import json
import sys
from functools import cache
from pathlib import Path

from attrs import frozen

from cdpchat.settings.home import Home

HOST_NAME = "cdpchat.host"

_ROOT = Path(__file__).parents[2]
# At the top of a checkout, or beside us where a wheel put it.
SHIPPED = _ROOT / ("extension" if (_ROOT / "pyproject.toml").exists() else "cdpchat_extension")


@cache
def shipped_version() -> str:
    return str(json.loads((SHIPPED / "manifest.json").read_bytes())["version"])


def extension_id() -> str:
    """Chrome derives it from the manifest's key, so it is the same in any folder."""
    key = base64.b64decode(json.loads((SHIPPED / "manifest.json").read_bytes())["key"])
    return "".join(chr(ord("a") + int(digit, 16)) for digit in hashlib.sha256(key).hexdigest()[:32])


@frozen
class Places:
    """The extension's files in one home."""

    home: Home

    @property
    def folder(self) -> Path:
        """The copy that Chrome loads, which outlasts any one installation of cdpchat."""
        return self.home.data_dir / "extension"

    @property
    def host_dir(self) -> Path:
        return self.home.data_dir / "extension-host"

    @property
    def launcher(self) -> Path:
        """What Chrome starts. It gives no program arguments, nor variables of ours."""
        return self.host_dir / ("host.bat" if sys.platform == "win32" else "host.sh")

    @property
    def record(self) -> Path:
        return self.host_dir / "installed.json"

    @property
    def run_dir(self) -> Path:
        return self.home.state_dir / "extension"

    @property
    def address_file(self) -> Path:
        """Names the socket or pipe of the last host that served. It stays, to show that one did."""
        return self.run_dir / "address"

    @property
    def guests_dir(self) -> Path:
        """Addresses of the sites that are being learnt, and so have no file yet."""
        return self.run_dir / "learning"
