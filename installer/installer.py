"""What Install.bat and Uninstall.bat do once they have found Python.

    installer.py install [--yes]
    installer.py uninstall [--yes]     --yes never deletes the sign-ins

It runs before cdpchat is installed and after it is gone, so it needs only the standard library.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
# The download may be deleted, so the uninstaller is kept with the program.
UNINSTALLER = ("Uninstall.bat", "installer/start.bat", "installer/installer.py")
MARKER = "cdpchat-installed.txt"
STEP_LIMIT_S = 1800
IN_USE = "Quit the apps that use cdpchat, such as Claude or Cursor"

LOCATE_PROFILE = (
    "import json; from cdpchat.settings.home import Home; "
    "print(json.dumps(str(Home.locate().profile_dir)))"
)
UNREGISTER = "from cdpchat.setup.registration import unregister_this_copy; unregister_this_copy()"


class Failure(Exception):
    """Its message tells the user what to do."""


def program_folder() -> Path:
    local = os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local"
    return Path(local, "Programs", "cdpchat").absolute()


def program(folder: Path, name: str) -> Path:
    if sys.platform == "win32":
        return folder / "venv" / "Scripts" / f"{name}.exe"
    return folder / "venv" / "bin" / name


def install(folder: Path, *, yes: bool) -> None:
    if not (SOURCE / "pyproject.toml").is_file():
        raise Failure("Part of the download is missing. Extract all of it, then try again.")
    claim(folder)
    print(f"1 of 3: installing into {folder}. This takes a few minutes.")
    install_package(folder)

    print("\n2 of 3: trying it on a stand-in site, which needs no account.")
    cdpchat = program(folder, "cdpchat")
    demo_works = succeeds(cdpchat, "ask", "demo", "Hello", "--no-stdin")

    print("\n3 of 3: setting up.")
    set_up = subprocess.call([cdpchat, "setup", *(["--yes"] if yes else [])]) == 0

    print(f"\nThe command is {cdpchat}\nTo remove it all, open {folder / 'Uninstall.bat'}")
    if not (demo_works and set_up):
        step = "part of the set-up" if demo_works else "its trial in Chrome"
        raise Failure(
            f"cdpchat is installed, but {step} failed. Put right what is reported above, then "
            "open Install.bat again."
        )
    print("cdpchat is installed. You may delete the download.")


def claim(folder: Path) -> None:
    """Uninstalling deletes this folder whole, so it must hold nothing of anyone else's."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / MARKER).exists() and any(folder.iterdir()):
        raise Failure(f"{folder} holds other files. Move them elsewhere, then try again.")
    (folder / MARKER).write_text("Uninstall.bat deletes this whole folder.\n", "utf-8")
    for name in UNINSTALLER:
        copy = folder / name
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes((SOURCE / name).read_bytes())


def install_package(folder: Path) -> None:
    python, unfinished = program(folder, "python"), folder / "unfinished"
    # A package that pip was cut off in can look whole, and a venv does not outlive its Python.
    fresh = unfinished.exists() or not succeeds(python, "-m", "pip", "--version", quietly=True)
    unfinished.touch()
    if fresh and not succeeds(sys.executable, "-m", "venv", "--clear", folder / "venv"):
        raise Failure(f"Python could not prepare {folder}. {IN_USE}, then try again.")
    pip: list[str | Path] = [python, "-I", "-m", "pip", "install", "--quiet"]
    pip += ["--disable-pip-version-check", "--constraint", "constraints.txt"]
    # The build tool goes in first, since an isolated build would ignore its pin.
    if not (
        succeeds(*pip, "hatchling", cwd=SOURCE)
        # As a path, a folder whose name ends in brackets would be read as having extras.
        and succeeds(*pip, "--no-build-isolation", SOURCE.as_uri(), cwd=SOURCE)
    ):
        raise Failure(
            f"The installation failed. Check your internet connection. {IN_USE}. Then try again."
        )
    unfinished.unlink()


def uninstall(folder: Path, *, yes: bool) -> None:
    if not (folder / MARKER).exists():
        print(f"cdpchat is not installed in {folder}.")
        return
    if not yes and not agrees("Remove cdpchat from this computer?"):
        print("Nothing was changed.")
        return
    python = program(folder, "python")
    if profile := locate_profile(python):
        if not succeeds(program(folder, "cdpchat"), "setup", "--undo") and not (
            not yes and agrees("Part of the set-up could not be undone. Remove cdpchat anyway?")
        ):
            raise Failure("cdpchat was kept. Put right what is reported above, then try again.")
        succeeds(python, "-I", "-c", UNREGISTER)
        offer_to_delete(profile, yes=yes)
        if profile.parent.is_dir() and any(profile.parent.iterdir()):
            print(f"Your other cdpchat files stay in {profile.parent}")
    else:
        print("cdpchat no longer starts. Its shortcut, sign-ins and entries in apps are left.")
    delete(folder, advice=IN_USE)
    print("cdpchat was removed.")


def locate_profile(python: Path) -> Path | None:
    try:
        command = [str(python), "-I", "-c", LOCATE_PROFILE]
        answer = subprocess.run(command, capture_output=True, timeout=STEP_LIMIT_S, check=True)
        return Path(json.loads(answer.stdout))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def offer_to_delete(profile: Path, *, yes: bool) -> None:
    question = "Also delete cdpchat's browser profile? That signs it out of every site."
    if profile.is_dir() and not yes and agrees(question):
        delete(profile, advice="Close cdpchat's browser window")
        print(f"Deleted {profile}.")


def delete(folder: Path, advice: str) -> None:
    """Windows will not move a folder that is in use, so moving it first deletes all or nothing."""
    grave = Path(tempfile.mkdtemp(prefix="cdpchat-removed-", dir=folder.parent))
    try:
        folder.rename(grave / folder.name)
    except OSError as error:
        raise Failure(f"{folder} is in use. {advice}, then try again.") from error
    finally:
        shutil.rmtree(grave, ignore_errors=True)
    if grave.exists():
        print(f"Some files were in use. Delete {grave} after your next restart.")


def agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def succeeds(*command: str | Path, cwd: Path | None = None, quietly: bool = False) -> bool:
    try:
        step = subprocess.run(
            command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=quietly, timeout=STEP_LIMIT_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        if not quietly:
            print(error)
        return False
    return step.returncode == 0


def main() -> int:
    sys.stdout.reconfigure(errors="replace", line_buffering=True)  # type: ignore[union-attr]
    parser = argparse.ArgumentParser(description="Install or remove cdpchat for this user.")
    parser.add_argument("action", choices=["install", "uninstall"])
    parser.add_argument("--yes", action="store_true", help="ask nothing")
    arguments = parser.parse_args()
    action = install if arguments.action == "install" else uninstall
    try:
        action(program_folder(), yes=arguments.yes)
    except (Failure, OSError) as error:
        print(f"\n{error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
