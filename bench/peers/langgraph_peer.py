"""LangGraph in Python. README.md gives the flags and the answer."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from uuid import uuid4

from harness import NOTE, Run, expect, parse_flags, report, workspace
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt
from psycopg import AsyncConnection
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool


@dataclass
class State:
    target: str = ""
    a: str = ""
    b: str = ""
    c: str = ""
    done: bool = False


@dataclass
class Conversation:
    messages: Annotated[list[AnyMessage], add_messages]


def workflow(saver: BaseCheckpointSaver[Any], folder: Path, *, files: bool) -> Run:
    """Three steps, an approval and a fourth step. They are coroutines, which spares each a thread."""

    def read(name: str) -> dict[str, str]:
        return {name: (folder / name).read_text() if files else name}

    async def first(state: State) -> dict[str, str]:
        return read("a")

    async def second(state: State) -> dict[str, str]:
        return read("b")

    async def third(state: State) -> dict[str, str]:
        return read("c")

    async def act(state: State) -> dict[str, bool]:
        if interrupt({"path": state.target}) != "approve":
            return {"done": False}
        if files:
            Path(state.target).write_text(state.c)
        return {"done": True}

    builder = StateGraph(State).add_sequence([first, second, third, act])
    graph = builder.add_edge(START, "first").add_edge("act", END).compile(checkpointer=saver)

    async def run() -> None:
        target = folder / uuid4().hex
        config: RunnableConfig = {"configurable": {"thread_id": target.name}}
        paused = await graph.ainvoke(State(target=str(target)), config)
        expect("__interrupt__" in paused and not paused["done"], "the run waits")
        ended = await graph.ainvoke(Command(resume="approve"), config)
        expect(all(ended[key] for key in ("a", "b", "c", "done")), "every step ran")
        expect(not files or target.read_text() == NOTE, "the file is written")

    return run


def chat(saver: BaseCheckpointSaver[Any], folder: Path) -> Run:
    """A turn with one tool call. The model is a plain function, which costs the least."""

    @tool
    async def read_file(path: str) -> str:
        """Read a file."""
        return (folder / path).read_text()

    async def model(state: Conversation) -> dict[str, list[AIMessage]]:
        if state.messages[-1].type != "human":
            return {"messages": [AIMessage("Finished.")]}
        return {"messages": [AIMessage("", tool_calls=[{"id": uuid4().hex, "name": "read_file", "args": {"path": "a"}}])]}

    builder = StateGraph(Conversation).add_node(model).add_node("tools", ToolNode([read_file]))
    builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    graph = builder.compile(checkpointer=saver)

    async def run() -> None:
        ended = await graph.ainvoke(Conversation([HumanMessage("Read a")]), {"configurable": {"thread_id": uuid4().hex}})
        expect([message.content for message in ended["messages"]] == ["Read a", "", NOTE, "Finished."], "the tool ran")

    return run


@asynccontextmanager
async def open_saver(folder: Path, postgres: str | None) -> AsyncGenerator[BaseCheckpointSaver[Any]]:
    if not postgres:
        async with AsyncSqliteSaver.from_conn_string(str(folder / "db")) as sqlite:
            yield sqlite
        return
    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    async with AsyncConnectionPool(postgres, connection_class=AsyncConnection[DictRow], max_size=10, kwargs=options) as pool:
        saver = AsyncPostgresSaver(pool)
        await saver.setup()
        yield saver


async def main() -> None:
    flags = parse_flags(postgres=True)
    with workspace() as folder:
        async with open_saver(folder, flags.postgres) as saver:
            run = chat(saver, folder) if flags.work == "chat" else workflow(saver, folder, files=flags.work == "files")
            await report([run] * flags.clients, flags.seconds)


asyncio.run(main())
