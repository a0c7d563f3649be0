"""Windows' job objects, by which a process ends with another, whether we want that or not."""

import subprocess
import sys
from collections.abc import Sequence
from typing import Any

assert sys.platform == "win32"

import pythoncom  # noqa: E402
import pywintypes  # noqa: E402
import win32api  # noqa: E402
import win32com.client  # noqa: E402
import win32con  # noqa: E402
import win32job  # noqa: E402

_CONTROL = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE


def tether(pid: int) -> Any:
    """A handle whose closing, as at our own death, ends that process and its helpers."""
    job: Any = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value]
    limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    try:
        win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
        win32job.AssignProcessToJobObject(job, win32api.OpenProcess(_CONTROL, False, pid))
    except pywintypes.error:
        return None  # It has ended already.
    return job


def traps_children() -> bool:
    """Whether a process that we start stays in a job, though it asks to leave.

    Only a trial tells, since jobs nest and we can ask only about the innermost.
    """
    if not win32job.IsProcessInJob(win32api.GetCurrentProcess(), None):  # type: ignore[arg-type]
        return False
    flags = subprocess.CREATE_BREAKAWAY_FROM_JOB | subprocess.DETACHED_PROCESS
    waits = [sys.executable, "-I", "-S", "-c", "import os; os.read(0, 1)"]
    try:
        with subprocess.Popen(waits, stdin=subprocess.PIPE, creationflags=flags) as trial:
            handle = win32api.OpenProcess(win32con.PROCESS_QUERY_INFORMATION, False, trial.pid)
            return bool(win32job.IsProcessInJob(handle, None))  # type: ignore[arg-type]
    except OSError:  # The innermost job forbids it outright.
        return True


def start_outside(command: Sequence[str]) -> bool:
    """Have the system start it, which puts it in no job of ours. False if it will not."""
    pythoncom.CoInitialize()
    try:
        processes = win32com.client.GetObject("winmgmts:").Get("Win32_Process")
        arguments = processes.Methods_("Create").InParameters.SpawnInstance_()
        arguments.CommandLine = subprocess.list2cmdline(command)
        return bool(processes.ExecMethod_("Create", arguments).ReturnValue == 0)
    except (pywintypes.com_error, AttributeError):
        return False
