// The program that the workflow calls: this one, or a pinned one behind a Transport.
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
import type { Transport } from "./api.ts"
import { CapabilityList, PrintedFailure } from "./replies.ts"
import { type OperationRequest, request, spellRequest } from "./requests.ts"

/** An output can come beside a failure, as a context with gaps does. */
interface Answer {
  readonly output?: unknown
  readonly failure?: Failure
  /** What to report if the answer is of no use. */
  readonly diagnosis?: string
}

export class Program extends Context.Tag("awr/workflow/Program")<
  Program,
  {
    /** An answer with neither output nor failure means that the response was lost. */
    readonly send: (request: OperationRequest, root: string) => Effect.Effect<Answer>
    /** The capabilities that it has, once it has been asked. */
    available?: ReadonlySet<string>
  }
>() {}

const parse = <A, I>(schema: Schema.Schema<A, I>, text: string) =>
  Option.getOrUndefined(Schema.decodeOption(Schema.parseJson(schema))(text))

export const programBehind = (transport: Transport): Program["Type"] => ({
  send: (request, root) => {
    const { args, input } = spellRequest(request)
    const sent = {
      args: ["--json", `--project=${root}`, ...args, ...(input === undefined ? [] : ["--input=-"])],
      cwd: root,
      stdin: input === undefined ? "" : JSON.stringify(input)
    }
    return Effect.match(Effect.tryPromise({ try: () => transport(sent), catch: String }), {
      onFailure: (diagnosis) => ({ diagnosis }),
      onSuccess: ({ exitCode, stdout, stderr }) => {
        // Node may print warnings of its own around the failure's line.
        const [failure] = exitCode === 0 ? [] : stderr.split("\n").flatMap((line) => parse(PrintedFailure, line) ?? [])
        const output = exitCode === 0 || failure ? parse(Schema.Unknown, stdout) : undefined
        return { output, failure, diagnosis: `exit code ${exitCode}, ${clip(stderr.trim()) || "unexpected output"}` }
      }
    })
  }
})

/** A failure under a code that may be another version's. The tag only gives it a refusal's exit code. */
class ProgramFailure extends Data.TaggedError("InvalidTransition")<Failure> {}

export const hasCode =
  (...codes: ReadonlyArray<ErrorCode>) =>
  (error: AwrError): boolean =>
    codes.some((code) => code === explain(error).code)

/** The same failure, where the program's own next step is not the workflow's. */
export const withHint = (error: AwrError, hint: string): AwrError => new ProgramFailure({ ...explain(error), hint })

export const outcomeUnknown = (message: string, details: Failure["details"]): AwrError =>
  new ProgramFailure({
    code: "OutcomeUnknown" satisfies ErrorCode,
    message,
    hint: "Find out what happened: reconcile(), or awr workflow reconcile",
    details
  })

const responseLost = (request: OperationRequest, cause: string): AwrError =>
  new ProgramFailure({
    code: "ResponseLost" satisfies ErrorCode,
    message: `awr ${spellRequest(request).args.slice(0, 2).join(" ")} gave no usable response: ${cause}`,
    hint: "Check that the program starts and prints JSON, then ask again.",
    details: {}
  })

/** The failure named by `tolerated` is passed over, and the output that came beside it is returned. */
export const callProgram = Effect.fnUntraced(function* <A, I>(
  reply: Schema.Schema<A, I>,
  request: OperationRequest,
  tolerated?: ErrorCode
) {
  const { root } = yield* Workspace
  const { output, failure, diagnosis = "unexpected output" } = yield* (yield* Program).send(request, root)
  if (failure && failure.code !== tolerated) {
    const full = { ...failure, details: { ...failure.details, ...(output !== undefined && { result: output }) } }
    return yield* failure.code === "InvalidInput" ? new InvalidInput(full) : new ProgramFailure(full)
  }
  return yield* Effect.mapError(Schema.decodeUnknown(reply)(output), () => responseLost(request, diagnosis))
})

/** Gives all of the program's capabilities, provided that the needed ones are among them. */
export const requireCapabilities = Effect.fnUntraced(function* (...needed: ReadonlyArray<string>) {
  const program = yield* Program
  if (!program.available) {
    const { capabilities } = yield* callProgram(CapabilityList, request("capabilities", { protocol_version: 1 }))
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
export const supportedView = (view: "full" | "summary" | undefined) =>
  Effect.map(requireCapabilities(), (available) =>
    view === "summary" && available.has("workflow.response_summary") ? view : undefined
  )
