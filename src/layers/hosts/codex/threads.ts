// A private `codex app-server`, spoken to in JSON-RPC lines.
import spawn from "cross-spawn"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import * as Schema from "effect/Schema"
import { createInterface } from "node:readline"
import type { CodexThreads } from "../../../services/ClientHooks.ts"
import type { Launch } from "../../../services/Workspace.ts"
import { RunFailed } from "../../../services/domain/errors.ts"

const Message = Schema.Struct({
  id: Schema.optional(Schema.Union(Schema.Number, Schema.String)),
  method: Schema.optional(Schema.String),
  params: Schema.optional(Schema.Unknown),
  result: Schema.optional(Schema.Unknown),
  error: Schema.optional(Schema.Struct({ message: Schema.String }))
})
const Thread = Schema.Struct({
  thread: Schema.Struct({ id: Schema.String, name: Schema.optional(Schema.NullOr(Schema.String)) })
})
const Answer = Schema.Struct({ item: Schema.Struct({ type: Schema.Literal("agentMessage"), text: Schema.String }) })
const TurnEnd = Schema.Struct({
  turn: Schema.Struct({
    status: Schema.String,
    error: Schema.optional(Schema.NullOr(Schema.Struct({ message: Schema.String })))
  })
})

const failed = (step: string, cause: string) =>
  new RunFailed({
    message: `The transfer failed at ${step}: ${cause}.`,
    hint: "Check that codex is on the path and signed in, and that this runs outside its sandbox."
  })

const connect = Effect.fnUntraced(function* (cwd: string, { CODEX_THREAD_ID: _own, ...env }: Launch["env"]) {
  const inbox = yield* Queue.unbounded<typeof Message.Type | { readonly gone: string }>()
  const server = yield* Effect.acquireRelease(
    Effect.sync(() => spawn("codex", ["app-server"], { cwd, env, stdio: ["pipe", "pipe", "ignore"] })),
    // It writes the thread out when its input ends, so it is given time to.
    (server) =>
      Effect.async<undefined>((resume) => {
        if (server.exitCode !== null || server.signalCode !== null || server.pid === undefined)
          return resume(Effect.succeed(undefined))
        const timer = setTimeout(() => server.kill("SIGKILL"), 10_000)
        server.once("exit", () => resume(Effect.succeed(void clearTimeout(timer)))).stdin?.end()
      })
  )
  server.on("error", ({ message }) => Queue.unsafeOffer(inbox, { gone: `codex could not be started (${message})` }))
  server.on("close", () => Queue.unsafeOffer(inbox, { gone: "the app-server exited" })).stdin?.on("error", () => {})
  if (server.stdout) {
    createInterface({ input: server.stdout }).on("line", (line) =>
      Option.map(Schema.decodeOption(Schema.parseJson(Message))(line), (message) => Queue.unsafeOffer(inbox, message))
    )
  }
  const send = (message: object) => Effect.sync(() => server.stdin?.write(`${JSON.stringify(message)}\n`))

  /** Reads messages until `pick` takes one. The server's own requests are for approvals, and nobody is here to give any. */
  const until = <A>(step: string, seconds: number, pick: (message: typeof Message.Type) => A | undefined) =>
    Effect.gen(function* () {
      while (true) {
        const message = yield* Queue.take(inbox)
        if ("gone" in message) return yield* Effect.zipRight(Queue.offer(inbox, message), failed(step, message.gone))
        if (message.method && message.id !== undefined)
          yield* send({ id: message.id, error: { code: -32601, message: "Not approved" } })
        const picked = pick(message)
        if (picked !== undefined) return picked
      }
    }).pipe(
      Effect.timeoutFail({
        duration: `${seconds} seconds`,
        onTimeout: () => failed(step, `no answer in ${seconds} seconds`)
      })
    )

  let lastId = 0
  const call = Effect.fnUntraced(function* (method: string, params: object) {
    const id = ++lastId
    yield* send({ id, method, params })
    const { result, error } = yield* until(method, 60, (message) =>
      message.id === id && !message.method ? message : undefined
    )
    return error ? yield* failed(method, error.message) : result
  })
  yield* call("initialize", { clientInfo: { name: "awr", version: "1" } })
  yield* send({ method: "initialized" })
  return { call, until }
})

export const openCodexThreads = Effect.fnUntraced(function* (cwd: string, env: Launch["env"]) {
  const { call, until } = yield* connect(cwd, env)
  const threadFrom = (method: string, params: object) =>
    Effect.flatMap(call(method, params), (result) =>
      Effect.mapError(Schema.decodeUnknown(Thread)(result), () => failed(method, "its answer names no thread"))
    )

  const titleOf = (threadId: string) =>
    threadFrom("thread/read", { threadId }).pipe(
      Effect.map(({ thread }) => thread.name || undefined),
      Effect.orElseSucceed(() => undefined)
    )

  const firstAnswer = Effect.fnUntraced(function* (threadId: string, text: string) {
    yield* call("turn/start", { threadId, input: [{ type: "text", text }] })
    let answer: string | undefined
    const { turn } = yield* until("the first answer", 600, ({ method, params }) => {
      if (method === "item/completed" && Schema.is(Answer)(params)) answer = params.item.text
      return method === "turn/completed" && Schema.is(TurnEnd)(params) ? params : undefined
    })
    return turn.status === "completed" && answer
      ? answer
      : yield* failed("the first answer", turn.error?.message ?? `the turn ended as ${turn.status}, with none`)
  })

  const create = Effect.fnUntraced(function* (prompt: string, title: string | null) {
    const { id: thread_id } = (yield* threadFrom("thread/start", { cwd })).thread
    const name =
      title === null ? Effect.void : Effect.ignore(call("thread/name/set", { threadId: thread_id, name: title }))
    yield* name
    const first_answer = yield* Effect.mapError(
      firstAnswer(thread_id, prompt),
      ({ message }) =>
        new RunFailed({
          message,
          hint: `The task exists, so do not create another: codex resume ${thread_id}.`,
          details: { thread_id }
        })
    )
    const isNamed = Effect.map(titleOf(thread_id), (shown) => title === null || shown === title)
    const named = (yield* isNamed) || (yield* Effect.zipRight(name, isNamed))
    return {
      thread_id,
      first_answer,
      notes:
        title === null
          ? ["This task's title is unknown, so the new one has none."]
          : named
            ? []
            : ["Its title could not be set."]
    }
  })
  return { titleOf, create } satisfies CodexThreads
})
