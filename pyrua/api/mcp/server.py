"""A face as an MCP server on stdio. No workspace code is imported here: the face runs it, confined."""

import base64
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from pyrua.api.cells.answers import Answer, CallMonitor, Face
from pyrua.api.mcp.config import SERVER
from pyrua.client.toolbox import Toolbox
from pyrua.errors import PyruaError

LOOK = 0.5  # seconds between looks at the tool files
Context = ServerRequestContext[Any, Any]


class McpServer:
    """`instructions` go to the client's model."""

    def __init__(self, root: Path, face: Face, instructions: str) -> None:
        self._files = Toolbox(root)
        self._face = face
        self._bus = InMemorySubscriptionBus()
        self._greeted: ServerSession | None = None
        self._server: Server[Any] = Server(
            SERVER,
            version=version("pyrua-sdk"),
            instructions=instructions,
            on_list_tools=self._list,
            on_call_tool=self._call,
            on_subscriptions_listen=ListenHandler(self._bus),
        )
        self._server.add_notification_handler(
            "notifications/initialized", types.NotificationParams, self._greet
        )

    async def serve(self) -> None:
        """Until the client closes its end."""
        options = self._server.create_initialization_options(NotificationOptions(tools_changed=True))
        async with stdio_server() as (reading, writing), anyio.create_task_group() as tasks:
            tasks.start_soon(self._announce_changes)
            await self._server.run(reading, writing, options)
            tasks.cancel_scope.cancel()

    async def _list(self, context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        try:
            offers = await anyio.to_thread.run_sync(self._face.offers)
        except (PyruaError, ValueError) as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=offer.name,
                    description=offer.description,
                    input_schema=offer.schema,
                    annotations=types.ToolAnnotations(read_only_hint=offer.read_only, open_world_hint=False),
                )
                for offer in offers
            ]
        )

    async def _call(self, context: Context, request: types.CallToolRequestParams) -> types.CallToolResult:
        def tell(seconds: float, line: str) -> None:
            message = line or f"{request.name} has run for {seconds:g} s"
            with suppress(RuntimeError, anyio.ClosedResourceError, anyio.BrokenResourceError):
                anyio.from_thread.run_sync(
                    tasks.start_soon, context.session.report_progress, seconds, None, message
                )

        watch = CallMonitor(on_progress=tell)
        call = partial(self._face.call, request.name, request.arguments or {}, watch)
        async with anyio.create_task_group() as tasks:
            try:
                answer = await anyio.to_thread.run_sync(call, abandon_on_cancel=True)
            except PyruaError as error:
                answer = Answer(str(error), failed=True)
            finally:
                watch.cancel.set()
        # No structuredContent: beside it, Claude Code, Codex and opencode have each dropped the pictures.
        content: list[types.ContentBlock] = [types.TextContent(text=answer.text)]
        for picture in answer.pictures:
            content.append(
                types.ImageContent(
                    data=base64.b64encode(picture.content).decode(), mime_type=picture.media_type
                )
            )
        return types.CallToolResult(content=content, is_error=answer.failed)

    async def _greet(self, context: Context, _: types.NotificationParams) -> None:
        """A client that opens with this handshake is told of changes unasked; a later one subscribes."""
        self._greeted = context.session

    async def _announce_changes(self) -> None:
        known = self._stamps()
        while True:
            await anyio.sleep(LOOK)
            if known != (known := self._stamps()):
                await self._bus.publish(ToolsListChanged())
                if self._greeted:
                    await self._greeted.send_tool_list_changed()

    def _stamps(self) -> dict[str, int]:
        with suppress(OSError):
            return {name: path.stat().st_mtime_ns for name, path in self._files.paths.items()}
        return {}
