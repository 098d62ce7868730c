// One call of one tool, from its arguments to its result.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Notices, withNotices } from "../../services/Call.ts"
import type { Services, ServicesFor } from "../../services/Services.ts"
import type { Launch } from "../../services/Workspace.ts"
import { decodeInput, describeMismatch, type Mismatch } from "../../services/domain/decode.ts"
import { explain, InvalidInput, type AwrError, type Failure } from "../../services/domain/errors.ts"
import { callerFields } from "../../services/domain/fields.ts"
import { limits } from "../../services/domain/limits.ts"
import { byteSize } from "../../services/domain/text/wording.ts"
import { callersFolder } from "../core/sessions/caller.ts"
import { CallKey } from "../core/writes/commit.ts"
import { keepingResult } from "../core/writes/receipts.ts"
import { launchIn } from "../runtime/checkouts.ts"
import { explaining, invoke, type Call } from "../runtime/invoke.ts"
import type { HandlingOptions, Operation } from "../runtime/operation.ts"
import type { Arguments } from "./adapters.ts"
import { fieldsOf } from "./arguments.ts"
import { withRemoteAdvice, withToolNames } from "./hints.ts"
import { callKey, ClientName } from "./requests.ts"
import { compact, resultOf } from "./results.ts"
import type { Tool } from "./tools.ts"

export interface ToolCall extends Call {
  readonly tool: Tool
  readonly args: Arguments
  readonly launch: Launch
  readonly client: string
  /** Answer with the rendered text instead of the whole output. */
  readonly brief: boolean
  /** May refuse the decoded arguments before anything is done. */
  readonly admit?: (args: Arguments) => Effect.Effect<void, AwrError, Services>
}

/** Takes the request ID off a write's arguments, and makes the key of its receipt. */
const keyed = Effect.fnUntraced(function* ({ write, listing }: Tool, given: Arguments) {
  if (write !== "keyed" && write !== "everyday") return { args: given, key: undefined }
  const { request_id, ...args } = given
  if (typeof request_id === "string") return { args, key: yield* callKey(request_id, listing.name, args) }
  if (args["response_view"] !== "summary") return { args, key: undefined }
  return yield* new InvalidInput({
    message: "A write in the summary view needs a request_id.",
    hint: "Add one; awr_operation_get then finds the full result by it."
  })
})

export const tooLarge = () =>
  new InvalidInput({
    message: `The arguments are over their limit of ${byteSize(limits.inputBytes)}.`,
    hint: "Send less at a time."
  })

const mistakeIn =
  ({ listing }: Tool) =>
  (mismatch: Mismatch) =>
    new InvalidInput({
      message: `${describeMismatch(mismatch)}.`,
      hint: `Correct the arguments of ${listing.name}, and call it again.`
    })

const runOperation = (tool: Tool, operation: Operation | undefined) =>
  Effect.fnUntraced(function* (input: Arguments, around?: HandlingOptions["around"]) {
    if (!operation) return yield* Effect.dieMessage(`${tool.listing.name} has no operation`)
    const stray = Object.keys(input).find((key) => !fieldsOf(operation.input).some(({ name }) => name === key))
    if (stray)
      return yield* new InvalidInput({ message: `${stray} does not go with that action.`, hint: "Leave it out." })
    return yield* operation.run(input, {
      refuse: mistakeIn(tool),
      around: tool.write === "everyday" ? keepingResult : around
    })
  })

/** Hints are written for the shell, and gain what they mean over MCP. */
const withAdvice = ({ tool, brief, identity }: ToolCall, failure: Failure) => {
  const named = withToolNames(failure, tool.listing.name, brief ? "core" : "all")
  return identity.remoteClient ? withRemoteAdvice(named) : named
}

const perform = Effect.fnUntraced(function* (call: ToolCall, given: Arguments) {
  const { tool, brief, admit } = call
  if (admit) yield* admit(given)
  const { args, key } = yield* keyed(tool, given)
  const { action, ...input } = args
  const operation = tool.operationFor(action)
  const run = runOperation(tool, operation)
  const { output, summary, text, failure } = yield* Effect.provideService(
    tool.adapter?.run(input, run) ?? run(input),
    CallKey,
    key
  )
  return resultOf(
    withNotices(summary ?? (brief && operation ? compact(output, text()) : output), (yield* Notices) ?? []),
    failure && withAdvice(call, explain(failure))
  )
})

const readArguments = Effect.fnUntraced(function* (
  { tool, args: given, launch, identity }: ToolCall,
  servicesFor: ServicesFor
) {
  if (Buffer.byteLength(JSON.stringify(given)) > limits.inputBytes) return yield* tooLarge()
  const { cwd, project, ...args } = yield* Either.mapLeft(decodeInput(tool.arguments, given), mistakeIn(tool))
  if (typeof cwd === "string") return { args, launch: yield* launchIn(cwd, launch, servicesFor) }
  const caller = Option.getOrElse(Schema.decodeUnknownOption(Schema.Struct(callerFields))(args), () => ({}))
  const seen = identity.remoteClient
    ? Option.none()
    : yield* Effect.option(invoke(servicesFor(launch), { identity }, callersFolder(caller)))
  const folder = Option.getOrUndefined(seen)
  return {
    args,
    launch: folder ? yield* Effect.orElseSucceed(launchIn(folder, launch, servicesFor), () => launch) : launch
  }
})

/** Every failure becomes a result here. */
export const callTool = (call: ToolCall, servicesFor: ServicesFor) =>
  Effect.suspend(() => {
    const notices: Array<string> = []
    return explaining(readArguments(call, servicesFor)).pipe(
      Effect.flatMap(({ args, launch }) =>
        invoke(
          servicesFor(launch),
          { ...call, notices },
          Effect.provideService(perform(call, args), ClientName, call.client)
        )
      ),
      Effect.catchAll(({ failure }) => Effect.succeed(resultOf(withNotices({}, notices), withAdvice(call, failure))))
    )
  })
