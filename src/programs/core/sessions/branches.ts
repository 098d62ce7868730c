import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { type Branch, mainBranch } from "../../../services/domain/context/dossier.ts"
import { MutationConflict, NotFound } from "../../../services/domain/errors.ts"
import { BranchId, MaybeBranch } from "../../../services/domain/ids.ts"
import { BranchRecord, put } from "../../../services/domain/journal/records.ts"
import { commit, type WriteInput } from "../writes/commit.ts"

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

export const BranchView = Schema.Struct({ ...BranchRecord.fields, id: MaybeBranch })

export const mainBranchView: typeof BranchView.Type = {
  ...mainBranch,
  parent_id: null,
  fork_revision: 0,
  git_ref: null,
  created_at: 0
}

export const branchView = Effect.fnUntraced(function* (ref?: string) {
  const { id } = yield* findBranch(ref)
  return id === null
    ? mainBranchView
    : Option.getOrElse(yield* (yield* Journal).get("branch", id), () => mainBranchView)
})

type BranchChange = WriteInput & { readonly actor: string; readonly reason: string }

export const createBranch = (
  input: BranchChange & { readonly name: string; readonly parent?: string; readonly git_ref?: string }
) =>
  commit({ name: "branch create", input }, ({ revision }) =>
    Effect.gen(function* () {
      const journal = yield* Journal
      const { name, actor, git_ref = null } = input
      if (name === mainBranchView.name || (yield* journal.count("branch", { key: name })) > 0) {
        return yield* new MutationConflict({ message: `The branch "${name}" exists.`, hint: "Choose another name." })
      }
      const parent_id = (yield* findBranch(input.parent)).id
      const branch = {
        id: BranchId.make(yield* journal.newId),
        name,
        parent_id,
        fork_revision: revision,
        git_ref,
        created_at: yield* journal.now
      }
      const puts = [put("branch", branch)]
      yield* journal.record({
        event_type: "branch.created",
        summary: input.reason,
        branch_id: branch.id,
        payload: { actor },
        puts
      })
      return { branch }
    })
  )

export const switchBranch = (input: BranchChange & { readonly ref: string }) =>
  commit({ name: "branch switch", input }, () =>
    Effect.gen(function* () {
      const branch = yield* branchView(input.ref)
      yield* (yield* Journal).record({
        event_type: "branch.switched",
        summary: input.reason,
        branch_id: branch.id,
        payload: { actor: input.actor },
        puts: [put("branch_choice", { id: (yield* Workspace).checkout, branch_id: branch.id })]
      })
      return { branch }
    })
  )
