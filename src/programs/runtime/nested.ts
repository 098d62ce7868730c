// Lets one operation call another.
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import type { Identity } from "../../services/Call.ts"
import type { Services } from "../../services/Services.ts"
import { describeMismatch, type Mismatch } from "../../services/domain/decode.ts"
import { type AwrError, InvalidInput } from "../../services/domain/errors.ts"
import { invoke, type Refused } from "./invoke.ts"
import { type Reply, runningCommand } from "./operation.ts"

export interface OperationCall {
  readonly operation: string
  readonly input: object
}

/** Runs it within the caller's own call. */
export const runOperation = Effect.fnUntraced(function* ({ operation: name, input }: OperationCall) {
  const operation = yield* (yield* runningCommand).catalog.find(name.split(" "))
  if (operation?.name !== name) return yield* Effect.dieMessage(`There is no operation ${name}.`)
  const refuse = (mismatch: Mismatch) =>
    new InvalidInput({ message: `${describeMismatch(mismatch)}.`, hint: `For example: ${operation.cli.example}` })
  return yield* operation.run(input, { refuse })
})

/** The operation gets a call of its own, so it opens and closes what it needs, as a command would. */
export const invokeOperation = (
  services: Layer.Layer<Services, AwrError>,
  identity: Identity,
  call: OperationCall
): Effect.Effect<Reply, Refused> => invoke(services, { identity }, runOperation(call))
