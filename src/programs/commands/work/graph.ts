import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { branch, limit, optional, texts } from "../../../services/domain/fields.ts"
import { WorkKey } from "../../../services/domain/ids.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { lines, next, table } from "../../../services/domain/text/layout.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { findWork } from "../../core/project/lookup.ts"
import { workRow, WorkRow } from "../../core/project/queues.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { findBranch } from "../../core/sessions/branches.ts"
import { holdingsOn } from "../../core/sessions/holdings.ts"
import { openQuestions } from "../../core/sessions/questions.ts"
import { defineOperation } from "../../runtime/operation.ts"

const usualLimit = 100
/** Enough to read, and within what a model should be handed by default. */
const linesShown = 40

const Edge = Schema.Struct({
  from: WorkKey,
  to: WorkKey,
  relation: Schema.Literal("depends_on", "part_of"),
  required: Schema.Boolean
})
type Edge = typeof Edge.Type

const edgesOf = ({ external_key: from, depends_on, parent }: Work): ReadonlyArray<Edge> => [
  ...depends_on.map(({ key, required }) => ({ from, to: key, relation: "depends_on" as const, required })),
  ...(parent === null ? [] : [{ from, to: parent, relation: "part_of" as const, required: false }])
]

/** What the roots depend on, then what depends on them, nearest first. Gives one more than `most` if there is more. */
const around = Effect.fnUntraced(function* (roots: ReadonlyArray<Work>, most: number) {
  const index = yield* SourceIndex
  const found = new Map(roots.map((work) => [work.external_key, work]))
  const upward = (work: Work) => index.work({ keys: work.depends_on.map(({ key }) => key) })
  const downward = (work: Work) => index.work({ dependsOn: work.external_key }, { limit: most + 1 })
  for (const step of [upward, downward]) {
    const queue = [...roots]
    for (const work of queue) {
      if (found.size > most) break
      for (const other of yield* step(work)) {
        if (!found.has(other.external_key)) queue.push(other)
        found.set(other.external_key, other)
      }
    }
  }
  return [...found.values()]
})

/** Nodes get made-up names and every sign in a label becomes an entity, so that a title cannot be read as syntax. */
const mermaidOf = (nodes: ReadonlyArray<WorkRow>, edges: ReadonlyArray<Edge>) => {
  const names = new Map(nodes.map(({ external_key }, at) => [external_key, `n${at}`]))
  const escape = (text: string) => text.replace(/[^\p{L}\p{N} .,:()_/…-]/gu, (sign) => `#${sign.codePointAt(0)};`)
  const label = ({ external_key, title, status }: WorkRow) =>
    escape(`${shortKey(external_key)}: ${clip(title, 60)} (${status})`)
  const arrow = ({ relation, required }: Edge) =>
    relation === "part_of" ? "-. has part .->" : required ? "-->" : "-.->"
  return lines(
    "flowchart LR",
    nodes.map((node) => `  ${names.get(node.external_key)}["${label(node)}"]`),
    edges
      .filter(({ to }) => names.has(to))
      .map((edge) => `  ${names.get(edge.to)} ${arrow(edge)} ${names.get(edge.from)}`)
  )
}

export const workGraph = defineOperation({
  name: "work graph",
  description: "Show how work items depend on each other, as text or Mermaid",
  cli: { flags: { roots: "root" }, example: "awr work graph --root CART-2 --format mermaid" },
  input: Schema.Struct({
    roots: texts("Only this item, what it depends on and what depends on it"),
    branch,
    limit: limit(1000, usualLimit),
    format: optional(Schema.Literal("text", "mermaid"), "How to print it (text)")
  }),
  output: Schema.Struct({
    ...queryFields,
    nodes: Schema.Array(WorkRow),
    edges: Schema.Array(Edge),
    /** Keys that edges lead to but `nodes` does not hold. */
    outside: Texts,
    total: Schema.Number,
    truncated: Schema.Boolean,
    mermaid: Schema.String
  }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    const index = yield* SourceIndex
    const most = input.limit ?? usualLimit
    const total = yield* index.countWork({})
    const unfinished = total > most ? { queues: ["current", "ready", "waiting", "blocked"] as const } : {}
    const found = input.roots?.length
      ? yield* around(yield* Effect.forEach(input.roots, findWork), most)
      : yield* index.work(unfinished, { limit: most, inFileOrder: true })
    const branchId = (yield* findBranch(input.branch)).id
    const holdings = yield* holdingsOn(branchId)
    const questions = yield* openQuestions(branchId)
    const shown = found.slice(0, most)
    const nodes = shown.map((work) => workRow(work, holdings, questions))
    const edges = shown.flatMap(edgesOf)
    const keys = new Set(shown.map(({ external_key }) => external_key))
    return {
      ...queryResult(snapshot),
      nodes,
      edges,
      outside: [...new Set(edges.map(({ to }) => to))].filter((key) => !keys.has(key)),
      total,
      truncated: input.roots?.length ? found.length > most : total > most,
      mermaid: mermaidOf(nodes, edges)
    }
  }),
  render: (output, { format, limit }) => {
    if (format === "mermaid") return output.mermaid
    const needs = (key: string) =>
      output.edges
        .filter(({ from, relation }) => from === key && relation === "depends_on")
        .map(({ to }) => shortKey(to))
    const nodes = output.nodes.slice(0, limit ?? linesShown)
    return lines(
      `${nodes.length} of ${output.total} work items`,
      table(
        nodes.map(({ external_key: key, status, title }) => [
          shortKey(key),
          status,
          clip(title, 50),
          needs(key).length > 0 ? `needs ${needs(key).join(", ")}` : ""
        ])
      ),
      sourceNotes(output),
      next(nodes.length < output.total ? "awr work graph --root KEY, or a larger --limit" : "awr ready")
    )
  },
  failure: unreadableSource
})
