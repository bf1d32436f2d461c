// LangGraph in JavaScript. README.md gives the flags and the answer.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { AIMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Annotation, Command, END, MessagesAnnotation, START, StateGraph, interrupt, isInterrupted } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { z } from "zod";

const { values: flags } = parseArgs({
  options: {
    work: { type: "string", default: "idle" },
    clients: { type: "string", default: "1" },
    seconds: { type: "string", default: "3" },
    postgres: { type: "string" },
  },
});
const note = "A line of a note.\n".repeat(50);
const folder = mkdtempSync(join(tmpdir(), "peer-"));
for (const name of ["a", "b", "c"]) writeFileSync(join(folder, name), note);

const checkpointer = flags.postgres ? PostgresSaver.fromConnString(flags.postgres) : SqliteSaver.fromConnString(join(folder, "db"));
if (checkpointer instanceof PostgresSaver) await checkpointer.setup();

/**
 * Three steps, an approval and a fourth step.
 * @param {boolean} files whether the steps read and write files, or do nothing
 * @returns {() => Promise<void>} does one run and checks it
 */
function workflow(files) {
  const text = Annotation();
  const State = Annotation.Root({ target: text, a: text, b: text, c: text, done: Annotation() });
  const read = (/** @type {string} */ name) => () => ({ [name]: files ? readFileSync(join(folder, name), "utf8") : name });
  const graph = new StateGraph(State)
    .addSequence({
      first: read("a"),
      second: read("b"),
      third: read("c"),
      act: (state) => {
        if (interrupt({ path: state.target }) !== "approve") return { done: false };
        if (files) writeFileSync(String(state.target), String(state.c));
        return { done: true };
      },
    })
    .addEdge(START, "first")
    .addEdge("act", END)
    .compile({ checkpointer });
  return async () => {
    const id = randomUUID();
    const config = { configurable: { thread_id: id } };
    const target = join(folder, id);
    const paused = await graph.invoke({ target }, config);
    assert.ok(isInterrupted(paused) && !paused.done);
    const ended = await graph.invoke(new Command({ resume: "approve" }), config);
    assert.ok(ended.done && ended.a && ended.b && ended.c);
    if (files) assert.equal(readFileSync(target, "utf8"), note);
  };
}

/**
 * A turn with one tool call. The model is a plain function, which costs the least.
 * @returns {() => Promise<void>} does one turn in a new thread and checks it
 */
function chat() {
  const readFile = tool(({ path }) => readFileSync(join(folder, path), "utf8"), {
    name: "read_file",
    description: "Read a file.",
    schema: z.object({ path: z.string() }),
  });
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("model", ({ messages }) => ({
      messages: [
        messages.at(-1)?.type === "human"
          ? new AIMessage({ content: "", tool_calls: [{ id: randomUUID(), name: "read_file", args: { path: "a" } }] })
          : new AIMessage("Finished."),
      ],
    }))
    .addNode("tools", new ToolNode([readFile]))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile({ checkpointer });
  return async () => {
    const { messages } = await graph.invoke({ messages: [{ role: "user", content: "Read a" }] }, { configurable: { thread_id: randomUUID() } });
    assert.deepEqual(messages.map((message) => message.content), ["Read a", "", note, "Finished."]);
  };
}

/**
 * Keeps every client busy, and lets the runs in flight end.
 * @param {() => Promise<void>} run
 * @param {number} seconds
 */
async function measure(run, seconds) {
  /** @type {number[]} */
  const times = [];
  const began = performance.now();
  const client = async () => {
    for (let start = began; start - began < seconds * 1000; start = performance.now()) {
      await run();
      times.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: Number(flags.clients) }, client));
  const runsPerSecond = (times.length * 1000) / (performance.now() - began);
  return { runs: times.length, runs_per_second: runsPerSecond, median_ms: times.sort((a, b) => a - b)[times.length >> 1] };
}

assert.ok(["idle", "files", "chat"].includes(flags.work), "--work is idle, files or chat");
const run = flags.work === "chat" ? chat() : workflow(flags.work === "files");
try {
  await measure(run, Number(flags.seconds) / 2); // so that the compiler has warmed up
  console.log(JSON.stringify(await measure(run, Number(flags.seconds))));
} finally {
  if (checkpointer instanceof PostgresSaver) await checkpointer.end();
  rmSync(folder, { recursive: true });
}
