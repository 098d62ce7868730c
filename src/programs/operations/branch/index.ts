import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { mainBranch } from "../../../services/domain/context/dossier.ts"
import { MutationConflict } from "../../../services/domain/errors.ts"
import { Text } from "../../../services/domain/facts.ts"
import { BranchRecord, put } from "../../../services/domain/records.ts"
import { shellWord } from "../../../services/domain/wording.ts"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { findBranch } from "../branches.ts"
import { commit } from "../commit.ts"
import { reason, required, text, upTo, Words, writeFields, writtenFields } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { queryFields, queryResult, takeSnapshot } from "../snapshot.ts"
import { details, lines, next, table } from "../text.ts"

const BranchView = Schema.Struct({ ...BranchRecord.fields, id: Text })
const main: typeof BranchView.Type = { ...mainBranch, parent_id: null, fork_revision: 0, git_ref: null, created_at: 0 }

const viewOf = Effect.fnUntraced(function* (ref?: string) {
  const { id } = yield* findBranch(ref)
  return id === null ? main : Option.getOrElse(yield* (yield* Journal).get("branch", id), () => main)
})

const change = { actor: required(Words, "Who does this"), reason, ...writeFields }
const Changed = Schema.Struct({ ...writtenFields, branch: BranchView })

const create = defineOperation({
  name: "branch create",
  description: "Create a runtime branch: its own sessions, claims and evidence over the same sources",
  cli: {
    positionals: ["name"],
    example: 'awr branch create trial --actor owner --reason "Try another way" --expected-revision 12'
  },
  input: Schema.Struct({
    name: required(upTo(128), "Its name"),
    parent: text("The branch that it forks from (default: this checkout's)"),
    git_ref: text("A Git ref to note beside it; Git is not touched"),
    ...change
  }),
  output: Changed,
  handler: (input) =>
    commit({ name: "branch create", input }, ({ revision }) =>
      Effect.gen(function* () {
        const journal = yield* Journal
        const { name, actor, git_ref = null } = input
        if (name === main.name || (yield* journal.count("branch", { key: name })) > 0) {
          return yield* new MutationConflict({ message: `The branch "${name}" exists.`, hint: "Choose another name." })
        }
        const parent_id = (yield* findBranch(input.parent)).id
        const branch = {
          id: yield* journal.newId,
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
    ),
  render: ({ branch }) =>
    lines(`Created the runtime branch ${branch.name}.`, next(`awr branch switch ${shellWord(branch.name)}`))
})

const switchTo = defineOperation({
  name: "branch switch",
  description: "Make a runtime branch this checkout's default",
  cli: {
    positionals: ["ref"],
    example: 'awr branch switch main --actor owner --reason "Trial over" --expected-revision 13'
  },
  input: Schema.Struct({ ref: required(Words, "Its name or ID"), ...change }),
  output: Changed,
  handler: (input) =>
    commit({ name: "branch switch", input }, () =>
      Effect.gen(function* () {
        const branch = yield* viewOf(input.ref)
        yield* (yield* Journal).record({
          event_type: "branch.switched",
          summary: input.reason,
          branch_id: branch.id,
          payload: { actor: input.actor },
          puts: [put("branch_choice", { id: (yield* Workspace).checkout, branch_id: branch.id })]
        })
        return { branch }
      })
    ),
  render: ({ branch }) => lines(`This checkout is on the runtime branch ${branch.name}.`, next("awr status"))
})

const list = defineOperation({
  name: "branch list",
  description: "List the runtime branches",
  cli: { example: "awr branch list" },
  input: Schema.Struct({}),
  output: Schema.Struct({ ...queryFields, branches: Schema.Array(BranchView), current_branch_id: Text }),
  handler: Effect.fnUntraced(function* () {
    const snapshot = yield* takeSnapshot()
    const branches = [main, ...(yield* (yield* Journal).list("branch")).toReversed()]
    return { ...queryResult(snapshot), branches, current_branch_id: (yield* findBranch()).id }
  }),
  render: ({ branches, current_branch_id }) =>
    lines(
      table(
        branches.map(({ id, name, git_ref }) => [id === current_branch_id ? "*" : "", name, git_ref]),
        ""
      ),
      next("awr branch show NAME")
    )
})

const show = defineOperation({
  name: "branch show",
  description: "Show one runtime branch",
  cli: { positionals: ["ref"], example: "awr branch show trial" },
  input: Schema.Struct({ ref: text("Its name or ID (default: this checkout's)") }),
  output: Schema.Struct({ ...queryFields, branch: BranchView, active_sessions: Schema.Number }),
  handler: Effect.fnUntraced(function* ({ ref }) {
    const snapshot = yield* takeSnapshot()
    const branch = yield* viewOf(ref)
    const active_sessions = yield* (yield* Journal).count("session", { open: true, branch: branch.id })
    return { ...queryResult(snapshot), branch, active_sessions }
  }),
  render: ({ branch, active_sessions }) =>
    lines(
      branch.name,
      details({
        ID: branch.id,
        "Forked at": `revision ${branch.fork_revision}`,
        "Git ref": branch.git_ref,
        "Active sessions": active_sessions
      }),
      next(`awr status --branch ${shellWord(branch.name)}`)
    )
})

export const operations = [create, switchTo, list, show]
