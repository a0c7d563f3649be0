"""n8n overwrites a node's default time-out, and only then runs its `preSend`."""

import json
import shutil
import subprocess
from pathlib import Path

NODE = Path(__file__).parents[2] / "integrations/n8n/nodes/Cdpchat.node.js"
PROGRAM = """
const [message] = new (require(process.argv[1]).Cdpchat)().description.properties;
const [prepare] = message.routing.send.preSend;
const send = (options) => prepare.call({ getNodeParameter: () => options }, { timeout: 300000 });
Promise.all([{}, { timeout: 5 }].map(send)).then((all) => console.log(JSON.stringify(all)));
"""


def test_a_turn_has_an_hour_unless_the_user_sets_a_time():
    output = subprocess.check_output([shutil.which("node"), "-e", PROGRAM, NODE])
    assert json.loads(output) == [{"timeout": 3_600_000}, {"timeout": 5}]
