"""The example workflow in a real n8n, which is too large to install unasked."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest
import trio

from .support import TOKEN

PACKAGE = Path(__file__).parents[2] / "integrations/n8n"


@pytest.mark.skipif(not shutil.which("n8n"), reason="n8n is not on PATH")
@pytest.mark.large_install
async def test_the_example_workflow(url, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / ".n8n/nodes/node_modules/n8n-nodes-cdpchat")
    account = {"id": "cdpchat", "name": "cdpchat", "type": "cdpchatApi"}
    credentials = tmp_path / "credentials.json"
    credentials.write_text(json.dumps([account | {"data": {"url": url, "token": TOKEN}}]))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free_port = probe.getsockname()[1]
    off = ("DIAGNOSTICS", "VERSION_NOTIFICATIONS", "TEMPLATES", "LICENSE_AUTO_RENEW")
    env = {f"N8N_{feature}_ENABLED": "false" for feature in off} | {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "N8N_USER_FOLDER": str(tmp_path),
        "N8N_RUNNERS_BROKER_PORT": str(free_port),
    }

    async def n8n(*arguments):
        command = [shutil.which("n8n"), *arguments]
        done = await trio.run_process(command, env=env, capture_stdout=True, check=False)
        assert done.returncode == 0, done.stdout.decode()
        return done.stdout.decode()

    await n8n("import:credentials", f"--input={credentials}")
    await n8n("import:workflow", f"--input={PACKAGE / 'example-workflow.json'}")
    output = await n8n("execute", "--id=cdpchatExample01", "--rawOutput")

    run, _ = json.JSONDecoder().raw_decode(output, output.index("{\n"))
    steps = run["data"]["resultData"]["runData"]
    first, second = (steps[name][0]["data"]["main"][0][0]["json"] for name in ("Ask", "Follow up"))
    assert ("**cdpchat demo**" in first["text"], first["text"][-10:]) == (True, "Name a tea")
    assert ("**" in second["text"], "How is it brewed?" in second["text"]) == (False, True)
    assert first["conversation_url"] == second["conversation_url"]
