"""The MCP server, whatever carries its messages."""

from importlib.metadata import version
from typing import Any

from mcp.server.lowlevel import Server
from mcp_types import CallToolRequestParams, CallToolResult, ListToolsResult

from cdpchat.chat.service import Service
from cdpchat.mcp.schemas import INSTRUCTIONS, TOOLS
from cdpchat.mcp.tools import Tools


def build_server(service: Service) -> Server[Any]:
    async def list_tools(context: Any, params: object) -> ListToolsResult:
        return ListToolsResult(tools=list(TOOLS.values()))

    async def call_tool(context: Any, params: CallToolRequestParams) -> CallToolResult:
        tools = Tools(service, context.session.report_progress)
        return await tools.call(params.name, params.arguments or {})

    return Server(
        "cdpchat",
        version=version("cdpchat"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
