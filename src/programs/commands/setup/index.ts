import * as Effect from "effect/Effect"
import { SetupInput, setupCommand } from "../../core/onboarding/input.ts"
import { SetupOutput } from "../../core/onboarding/output.ts"
import { firstFault, openChoice } from "../../core/setup/refusals.ts"
import { defineOperation, runningCommand } from "../../runtime/operation.ts"
import { planText, renderSetup } from "./render.ts"

// A project is set up once, so no other command should pay for loading these.
const modules = Effect.promise(() =>
  Promise.all([import("../../core/onboarding/plan.ts"), import("../../core/onboarding/apply.ts")])
)

const setup = defineOperation({
  name: "setup",
  description: "Find the task list, require the project's checks and connect your agents; it asks first",
  input: SetupInput,
  output: SetupOutput,
  cli: { flags: { yes: ["yes", "accept"] }, example: 'awr setup --verify "make test" --client claude --yes' },
  handler: Effect.fnUntraced(function* (input) {
    const { launch, confirm } = yield* runningCommand
    const [{ planSetup }, { applySetup }] = yield* modules
    const plan = yield* planSetup(input, launch.env["HOME"] ?? launch.env["USERPROFILE"])
    const { output } = plan
    const choice = openChoice(output, {}, setupCommand(input))
    if (choice) return input.yes ? yield* choice : output
    yield* firstFault({ sources: output.sources.filter(({ path }) => output.changed.includes(path)) }) ?? Effect.void
    if (output.state === "unchanged") return output
    if (input.yes) return yield* applySetup(plan)
    if (!confirm) return output
    const agrees = yield* confirm(planText(output), "Go ahead?")
    return { ...(agrees ? yield* applySetup(plan) : { ...output, state: "declined" as const }), asked: true }
  }),
  render: renderSetup
})

export const operations = [setup]
