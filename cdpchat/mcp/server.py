"""The MCP server, whatever carries its messages."""

from typing import Any

from mcp.server.lowlevel import Server
from mcp_types import CallToolRequestParams, CallToolResult, ListToolsResult

from cdpchat.chat.service import Service
from cdpchat.mcp.forms import form_for
from cdpchat.mcp.results import Results
from cdpchat.mcp.schemas import INSTRUCTIONS, list_tools, server_info
from cdpchat.mcp.tools import Tools


def build_server(service: Service) -> Server[Any]:
    results = Results()

    async def on_list_tools(context: Any, params: object) -> ListToolsResult:
        return ListToolsResult.model_validate({"tools": list_tools(_client_name(context))})

    async def on_call_tool(context: Any, params: CallToolRequestParams) -> CallToolResult:
        form = form_for(_client_name(context))
        tools = Tools(service, context.session.report_progress, results, form)
        return await tools.call(params.name, params.arguments or {})

    info = server_info()
    return Server(
        info["name"],
        version=info["version"],
        instructions=INSTRUCTIONS,
        on_list_tools=on_list_tools,
        on_call_tool=on_call_tool,
    )


def _client_name(context: Any) -> str:
    params = context.session.client_params
    return params.client_info.name if params else ""
