import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { reason, required, text, upTo, Words, writeFields, writtenFields } from "../../../services/domain/fields.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { details, lines, next, table } from "../../../services/domain/text/layout.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { queryFields, queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import {
  branchView,
  BranchView,
  createBranch,
  findBranch,
  mainBranchView,
  switchBranch
} from "../../core/sessions/branches.ts"
import { defineOperation } from "../../runtime/operation.ts"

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
  handler: createBranch,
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
  handler: switchBranch,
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
    const branches = [mainBranchView, ...(yield* (yield* Journal).list("branch")).toReversed()]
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
    const branch = yield* branchView(ref)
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
