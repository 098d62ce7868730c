import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { type Branch, mainBranch } from "../../services/domain/context/dossier.ts"
import { NotFound } from "../../services/domain/errors.ts"
import { Journal } from "../../services/Journal.ts"
import { Workspace } from "../../services/Workspace.ts"

/** The branch with this name or ID; without one, the branch that this checkout is on. */
export const findBranch = Effect.fnUntraced(function* (ref?: string | null) {
  const journal = yield* Journal
  const wanted =
    ref === undefined
      ? Option.getOrUndefined(yield* journal.get("branch_choice", (yield* Workspace).checkout))?.branch_id
      : ref
  if (!wanted || wanted === mainBranch.name) return mainBranch
  const [found] = [
    ...(yield* journal.list("branch", { key: wanted })),
    ...(yield* journal.list("branch", { ids: [wanted] }))
  ]
  if (found) return { id: found.id, name: found.name } satisfies Branch
  return yield* new NotFound({
    message: `There is no runtime branch "${wanted}".`,
    hint: "See them all: awr branch list"
  })
})
