"""Microsoft Agent Framework. README.md gives the flags and the answer."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from pathlib import Path
from typing import Any, Never
from uuid import uuid4

from agent_framework import (
    Agent,
    BaseChatClient,
    ChatResponse,
    Content,
    Executor,
    FileCheckpointStorage,
    FileHistoryProvider,
    FunctionInvocationLayer,
    Message,
    WorkflowBuilder,
    WorkflowContext,
    handler,
    response_handler,
    tool,
)
from harness import NOTE, Run, expect, parse_flags, report, workspace

State = dict[str, str]


class Read(Executor):
    def __init__(self, name: str, folder: Path | None) -> None:
        super().__init__(id=name)
        self.folder = folder

    @handler
    async def read(self, state: State, ctx: WorkflowContext[State]) -> None:
        await ctx.send_message(state | {self.id: (self.folder / self.id).read_text() if self.folder else self.id})


class Act(Executor):
    def __init__(self, *, files: bool) -> None:
        super().__init__(id="act")
        self.files = files

    @handler
    async def ask(self, state: State, ctx: WorkflowContext) -> None:
        await ctx.request_info(state, str)

    @response_handler
    async def act(self, state: dict, decision: str, ctx: WorkflowContext[Never, State]) -> None:
        if decision == "approve":
            if self.files:
                Path(state["target"]).write_text(state["c"])
            await ctx.yield_output(state)


def workflow(folder: Path, *, files: bool) -> Run:
    """Three steps, an approval and a fourth step.

    A workflow object does one run at a time, so each client builds its own, once. A waiting run goes on
    from memory, which is quicker than from its checkpoint.
    """
    steps = [*(Read(name, folder if files else None) for name in "abc"), Act(files=files)]
    storage = FileCheckpointStorage(folder / uuid4().hex)
    flow = WorkflowBuilder(start_executor=steps[0], checkpoint_storage=storage, output_from=[steps[-1]]).add_chain(steps).build()

    async def run() -> None:
        target = folder / uuid4().hex
        paused = await flow.run({"target": str(target)})
        requests = paused.get_request_info_events()
        expect(len(requests) == 1 and not paused.get_outputs(), "the run waits")
        ended = await flow.run(responses={requests[0].request_id: "approve"})
        expect([sorted(output) for output in ended.get_outputs()] == [["a", "b", "c", "target"]], "every step ran")
        expect(not files or target.read_text() == NOTE, "the file is written")

    return run


class Model(FunctionInvocationLayer, BaseChatClient):
    """Calls read_file, and then answers."""

    def _inner_get_response(
        self, *, messages: Sequence[Message], stream: bool, options: Mapping[str, Any], **kwargs: Any
    ) -> Awaitable[ChatResponse]:
        async def answer() -> ChatResponse:
            if messages[-1].role != "user":
                return ChatResponse(messages=[Message("assistant", ["Finished."])])
            call = Content.from_function_call(uuid4().hex, "read_file", arguments={"path": "a"})
            return ChatResponse(messages=[Message("assistant", [call])])

        return answer()


def chat(folder: Path) -> Run:
    """A turn with one tool call, whose messages are kept in a file."""

    @tool
    async def read_file(path: str) -> str:
        """Read a file."""
        return (folder / path).read_text()

    agent = Agent(Model(), tools=[read_file], context_providers=[FileHistoryProvider(folder / uuid4().hex)])

    async def run() -> None:
        response = await agent.run("Read a", session=agent.create_session())
        expect(response.text == "Finished." and response.messages[1].contents[0].result == NOTE, "the tool ran")

    return run


async def main() -> None:
    flags = parse_flags(postgres=False)
    with workspace() as folder:
        clients = [chat(folder) if flags.work == "chat" else workflow(folder, files=flags.work == "files") for _ in range(flags.clients)]
        await report(clients, flags.seconds)


asyncio.run(main())
