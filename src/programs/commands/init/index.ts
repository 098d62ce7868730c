import * as Effect from "effect/Effect"
import { InitInput } from "../../core/setup/input.ts"
import { InitOutput } from "../../core/setup/output.ts"
import { firstFault } from "../../core/setup/refusals.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { renderInit } from "./render.ts"

// A project is set up once, so no other command should pay for loading this.
const handlerModule = Effect.promise(() => import("../../core/setup/initialize.ts"))

const init = defineOperation({
  name: "init",
  description: "Preview which of a project's files AWR would read, and set it up with --accept",
  input: InitInput,
  output: InitOutput,
  cli: { endsOnSignal: true, example: 'awr init --goal "Deliver a document portal" --accept' },
  handler: (input) => Effect.flatMap(handlerModule, ({ initialize }) => initialize(input)),
  render: renderInit,
  failure: ({ ok, preview }) => (ok || preview === null ? undefined : firstFault(preview))
})

export const operations = [init]
