// One call of one tool, from its arguments to its result.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import { decodeInput, describeMismatch } from "../../services/domain/decode.ts"
import { type AwrError, explain, internalFailure, InvalidInput } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import { byteSize } from "../../services/domain/wording.ts"
import { ReportsTokenCounts } from "../../services/Tokenizer.ts"
import type { Launch } from "../../services/Workspace.ts"
import { CallKey } from "../operations/commit.ts"
import { type Operation, type Services, type ServicesFor, summaryAskedFor } from "../operations/operation.ts"
import { onlyMetDamagedIndex } from "../operations/write-outcome.ts"
import type { Arguments } from "./adapters.ts"
import { fieldsOf } from "./arguments.ts"
import { launchIn } from "./checkout.ts"
import { withRemoteAdvice, withToolNames } from "./hints.ts"
import { callKey, ClientName, keepingResult } from "./requests.ts"
import { compact, resultOf } from "./results.ts"
import type { Tool } from "./tools.ts"

export interface Call {
  readonly tool: Tool
  readonly args: Arguments
  readonly launch: Launch
  readonly client: string
  /** Answer with the rendered text instead of the whole output. */
  readonly brief: boolean
  readonly remote?: true
  /** May refuse the decoded arguments before anything is done. */
  readonly admit?: (args: Arguments) => Effect.Effect<void, AwrError, Services>
}

const decode = <A>(schema: Schema.Schema<A>, given: Arguments, { listing }: Tool) =>
  Either.mapLeft(
    decodeInput(schema, given),
    (mismatch) =>
      new InvalidInput({
        message: `${describeMismatch(mismatch)}.`,
        hint: `Correct the arguments of ${listing.name}, and call it again.`
      })
  )

const invoke = Effect.fnUntraced(function* (tool: Tool, operation: Operation | undefined, input: Arguments) {
  if (!operation) return yield* Effect.dieMessage(`${tool.listing.name} has no operation`)
  const stray = Object.keys(input).find((key) => !fieldsOf(operation.input).some(({ name }) => name === key))
  if (stray)
    return yield* new InvalidInput({ message: `${stray} does not go with that action.`, hint: "Leave it out." })
  return Object.assign({}, yield* operation.handler(yield* decode(operation.input, input, tool)))
})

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

const explainTo = ({ tool, brief, remote }: Call, error: AwrError) => {
  const failure = withToolNames(explain(error), tool.listing.name, brief ? "core" : "all")
  return remote ? withRemoteAdvice(failure) : failure
}

const perform = Effect.fnUntraced(function* (call: Call, given: Arguments) {
  const { tool, brief, admit } = call
  if (admit) yield* admit(given)
  const { args, key } = yield* keyed(tool, given)
  const { action, ...input } = args
  const operation = tool.operationFor(action)
  const run = (input: Arguments) => invoke(tool, operation, input)
  const outcome = tool.adapter?.run(input, run) ?? run(input)
  const output = yield* Effect.provideService(
    tool.write === "everyday" ? keepingResult(outcome) : outcome,
    CallKey,
    key
  )
  const failure = operation?.failure?.(output, input)
  const summary = operation && summaryAskedFor(operation, output, input)
  const shown = summary ?? (brief && operation ? compact(output, operation.render(output, input)) : output)
  return resultOf(shown, failure && explainTo(call, failure))
})

const tooLarge = () =>
  new InvalidInput({
    message: `The arguments are over their limit of ${byteSize(limits.inputBytes)}.`,
    hint: "Send less at a time."
  })

/** Every failure becomes a result here. The services are built for the call and closed with it. */
export const callTool = (call: Call, servicesFor: ServicesFor) =>
  Effect.gen(function* () {
    if (Buffer.byteLength(JSON.stringify(call.args)) > limits.inputBytes) return yield* tooLarge()
    const { cwd, project, ...args } = yield* decode(call.tool.arguments, call.args, call.tool)
    const launch = typeof cwd === "string" ? yield* launchIn(cwd, call.launch, servicesFor) : call.launch
    const attempt = Effect.suspend(() => Effect.provide(perform(call, args), servicesFor(launch)))
    return yield* Effect.catchIf(attempt, onlyMetDamagedIndex, () => attempt)
  }).pipe(
    Effect.provideService(ClientName, call.client),
    Effect.provideService(ReportsTokenCounts, !call.brief),
    Effect.catchAll((error) => Effect.succeed(resultOf({}, explainTo(call, error)))),
    Effect.catchAllDefect((defect) => Effect.succeed(resultOf({}, internalFailure(defect))))
  )
