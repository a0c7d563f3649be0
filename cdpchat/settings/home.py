"""Where cdpchat keeps its files."""

import os
from pathlib import Path
from typing import Self

from attrs import frozen
from platformdirs import PlatformDirs


@frozen
class Home:
    """The folders that hold one user's settings and data."""

    config_dir: Path
    data_dir: Path

    @classmethod
    def locate(cls, root: str | os.PathLike[str] | None = None) -> Self:
        """All under `root` or `CDPCHAT_HOME`; else in the platform's user directories."""
        if root := root or os.environ.get("CDPCHAT_HOME"):
            path = Path(root).expanduser().absolute()
            return cls(path, path)
        dirs = PlatformDirs("cdpchat", appauthor=False)
        return cls(dirs.user_config_path, dirs.user_data_path)

    def environment(self) -> dict[str, str]:
        """The variables that lead another process to these directories."""
        if self.config_dir == self.data_dir:
            return {"CDPCHAT_HOME": str(self.data_dir)}
        return {
            "XDG_CONFIG_HOME": str(self.config_dir.parent),
            "XDG_DATA_HOME": str(self.data_dir.parent),
        }

    @property
    def config_file(self) -> Path:
        return self.config_dir / "config.toml"

    @property
    def sites_dir(self) -> Path:
        return self.config_dir / "sites"

    @property
    def profile_dir(self) -> Path:
        return self.data_dir / "chrome-profile"

    @property
    def store_file(self) -> Path:
        return self.data_dir / "store.sqlite3"

    @property
    def log_file(self) -> Path:
        return self.data_dir / "log" / "cdpchat.jsonl"

    @property
    def state_dir(self) -> Path:
        """Locks and notes about running browsers. Nothing here needs to be kept."""
        return self.data_dir / "run"
