// The pinned program, seen through argv and JSON.
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Workspace } from "../../services/Workspace.ts"
import {
  type AwrError,
  CapabilityUnavailable,
  type ErrorCode,
  explain,
  type Failure,
  InvalidInput
} from "../../services/domain/errors.ts"
import { clip } from "../../services/domain/text/wording.ts"
import type { Request, Response } from "./api.ts"
import { Catalog, Refusal } from "./replies.ts"

export class Program extends Context.Tag("awr/workflow/Program")<
  Program,
  {
    /** Fails, with the cause, when the response is lost. */
    readonly send: (request: Request) => Effect.Effect<Response, string>
    /** The capabilities that it has, once it has been asked. */
    available?: ReadonlySet<string>
  }
>() {}

/** A failure under a code that may be another version's. The tag only gives it a refusal's exit code. */
class Coded extends Data.TaggedError("InvalidTransition")<Failure> {}

export const codeOf = (error: AwrError) => explain(error).code

/** The same failure, where the program's own next step is not the workflow's. */
export const withHint = (error: AwrError, hint: string): AwrError => new Coded({ ...explain(error), hint })

const reconcileHint = "Find out what happened: reconcile(), or awr workflow reconcile"

export const outcomeUnknown = (message: string, details: Failure["details"] = {}): AwrError =>
  new Coded({ code: "OutcomeUnknown" satisfies ErrorCode, message, hint: reconcileHint, details })

const lost = (args: ReadonlyArray<string>, cause: string): AwrError =>
  new Coded({
    code: "ResponseLost" satisfies ErrorCode,
    message: `awr ${args.slice(0, 2).join(" ")} gave no usable response: ${cause}`,
    hint: "Check that the program starts and prints JSON, then ask again.",
    details: {}
  })

/** These can strike after a write has taken effect. Any other failure is a refusal, which changed nothing. */
export const leavesDoubt = (error: AwrError) =>
  ["ResponseLost", "Internal", "Storage", "Io"].includes(codeOf(error)) ||
  explain(error).details["write_outcome"] === "unknown"

export interface Call {
  readonly args: ReadonlyArray<string>
  /** Sent as `--input -`. */
  readonly input?: unknown
}

type FlagValue = string | number | boolean | undefined

/** `--name=value`, so that no value can be taken for a flag. A list repeats its flag. */
export const flags = (given: Readonly<Record<string, FlagValue | ReadonlyArray<FlagValue>>>) =>
  Object.entries(given).flatMap(([name, values]) =>
    [values]
      .flat()
      .filter((value) => value !== undefined && value !== false)
      .map((value) => (value === true ? `--${name}` : `--${name}=${value}`))
  )

const parse = <A, I>(schema: Schema.Schema<A, I>, text: string) =>
  Option.getOrUndefined(Schema.decodeOption(Schema.parseJson(schema))(text))

/** `despite` names a failure that comes beside a result which is still wanted. */
export const ask = Effect.fnUntraced(function* <A, I>(reply: Schema.Schema<A, I>, call: Call, despite?: string) {
  const { root } = yield* Workspace
  const piped = call.input !== undefined
  const { exitCode, stdout, stderr } = yield* (yield* Program)
    .send({
      args: ["--json", `--project=${root}`, ...call.args, ...(piped ? ["--input=-"] : [])],
      cwd: root,
      stdin: piped ? JSON.stringify(call.input) : ""
    })
    .pipe(Effect.mapError((cause) => lost(call.args, cause)))

  // Node may print warnings of its own around the failure's line.
  const refusal = exitCode === 0 ? undefined : stderr.split("\n").flatMap((line) => parse(Refusal, line) ?? [])[0]
  if (refusal && refusal.code !== despite) {
    const result = parse(Schema.Unknown, stdout)
    const failure = { ...refusal, details: { ...refusal.details, ...(result !== undefined && { result }) } }
    return yield* refusal.code === "InvalidInput" ? new InvalidInput(failure) : new Coded(failure)
  }
  const result = exitCode === 0 || refusal ? parse(reply, stdout) : undefined
  return result ?? (yield* lost(call.args, `exit code ${exitCode}, ${clip(stderr.trim()) || "unexpected output"}`))
})

/** Gives all that the program can do, provided that it can do what is needed. */
export const negotiate = Effect.fnUntraced(function* (...needed: ReadonlyArray<string>) {
  const program = yield* Program
  if (!program.available) {
    const { capabilities } = yield* ask(Catalog, { args: ["capabilities", "--protocol-version=1"] })
    program.available = new Set(capabilities.filter(({ available }) => available).map(({ id }) => id))
  }
  const { available } = program
  const unsupported = needed.filter((id) => !available.has(id))
  if (unsupported.length === 0) return available
  return yield* new CapabilityUnavailable({
    message: `The program does not provide ${unsupported.join(", ")}. Nothing was written.`,
    hint: "Pin a version that does. To see what one provides: awr capabilities",
    details: { unsupported }
  })
})

/** A program without summaries answers in full, which leaves nothing out. */
export const viewFlags = (view: string | undefined) =>
  Effect.map(negotiate(), (available) =>
    view === "summary" && available.has("workflow.response_summary") ? ["--response-view=summary"] : []
  )
