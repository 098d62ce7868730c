// One start of an agent: its prompt in, its output to the log, and what it cost.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { StringDecoder } from "node:string_decoder"
import { isRecord } from "effect/Predicate"
import type { Usage } from "../../services/ClientHooks.ts"
import { KiB } from "../../services/domain/limits.ts"
import { shortKey } from "../../services/domain/sources/projection.ts"
import { Supervisor } from "../../services/Supervisor.ts"
import type { Job, Run } from "./context.ts"
import { serveRelay } from "./relay.ts"

const spokenFields = ["text", "content", "command", "aggregated_output", "output", "message", "result"]

/** The words in an event of a host's JSON output. Going by field names outlasts changes to its shapes. */
const wordsIn = (value: unknown, field = ""): ReadonlyArray<string> => {
  if (typeof value === "string") return spokenFields.includes(field) && value.trim() !== "" ? [value.trimEnd()] : []
  if (Array.isArray(value)) return value.flatMap((part) => wordsIn(part, field))
  return isRecord(value) && value["role"] !== "user"
    ? Object.entries(value).flatMap(([name, part]) => wordsIn(part, name))
    : []
}

const decodeEvent = Schema.decodeOption(Schema.parseJson(Schema.Object))

export interface Spending {
  tokens: number | null
  cost_usd: number | null
}

export const addUsage = (total: Spending, { tokens, cost_usd }: Usage | Spending): void => {
  if (typeof tokens === "number") total.tokens = (total.tokens ?? 0) + tokens
  if (typeof cost_usd === "number") total.cost_usd = (total.cost_usd ?? 0) + cost_usd
}

/** Turns a host's lines of JSON into text that a person can follow. */
const transcriber = (write: (text: string) => void, onEvent: (event: unknown) => void) => {
  const decoder = new StringDecoder()
  let unfinished = ""
  let last = ""
  return (chunk: Buffer) => {
    const complete = (unfinished + decoder.write(chunk)).split("\n")
    unfinished = complete.pop() ?? ""
    for (const line of complete) {
      const event = Option.getOrUndefined(decodeEvent(line))
      if (event) onEvent(event)
      for (const text of event ? wordsIn(event) : [line]) if (text !== last) write(`${(last = text)}\n`)
    }
  }
}

/** `spent` grows as the host reports, so that it is right even if this is interrupted. */
export const runAgent = Effect.fnUntraced(function* (
  run: Run,
  { attempt, log }: Job,
  task: { readonly work: string; readonly prompt: string },
  spent: Spending
) {
  const { argv, env: hostEnv, usage, isConfined } = run.command
  const env = { ...run.env, PWD: attempt.worktree, AWR_AGENT: attempt.agent_id, AWR_WORK: shortKey(task.work) }
  const AWR_RELAY = yield* serveRelay(run, attempt.worktree, env)
  let transcribed = ""
  const write = (text: string) => {
    transcribed = (transcribed + text).slice(-4 * KiB)
    log(Buffer.from(text))
  }
  const transcribe = usage && transcriber(write, (event) => addUsage(spent, usage(event) ?? {}))
  const ran = yield* (yield* Supervisor).execute({
    argv,
    cwd: attempt.worktree,
    env: { ...env, ...hostEnv, AWR_RELAY, AWR_RUN_LOG: isConfined ? undefined : attempt.log },
    input: task.prompt,
    timeoutMs: run.timeoutMs,
    endsGroup: true,
    onOutput: (chunk, stream) =>
      !transcribe ? log(chunk) : stream === "stdout" ? transcribe(chunk) : write(chunk.toString())
  })
  transcribe?.(Buffer.from("\n"))
  return { ...ran, tail: transcribe ? transcribed : ran.tail }
}, Effect.scoped)
