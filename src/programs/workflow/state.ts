// The host's own memory: one file per workflow, apart from the project's sources and journal.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Files } from "../../services/Files.ts"
import { InvalidInput, NotFound, SourceConflict } from "../../services/domain/errors.ts"
import { fingerprint } from "../../services/domain/hash.ts"
import { Text, Texts } from "../../services/domain/sources/facts.ts"
import type { Standing } from "./api.ts"
import { Json } from "./inputs.ts"

const HashesByPath = Schema.Record({ key: Schema.String, value: Schema.String })

const Collection = Schema.Struct({
  artifacts: HashesByPath,
  /** The two logs and the receipt, by absolute path. */
  records: HashesByPath,
  started_at: Schema.NullOr(Schema.Number),
  finished_at: Schema.Number
})

const SavedRun = Schema.Struct({
  key: Schema.String,
  /** The program's keys are the whole project's, so this one carries the workflow's ID. */
  execution_key: Schema.String,
  purpose: Schema.String,
  command: Texts,
  sources: HashesByPath,
  artifact_paths: Texts,
  context_hash: Schema.String,
  collection: Schema.NullOr(Collection)
})
export type SavedRun = typeof SavedRun.Type

const SavedReport = Schema.Struct({
  id: Schema.String,
  run: Schema.String,
  path: Schema.String,
  sha256: Schema.String,
  evidence: Json,
  completion: Json
})

/** A request in the form of `spellRequest`. */
const SavedWrite = Schema.Struct({
  step: Schema.Literal("begin", "manage", "checkpoint", "progress", "evidence", "complete", "end"),
  args: Texts,
  input: Schema.optional(Json)
})
export type SavedWrite = typeof SavedWrite.Type

const Dispatch = Schema.Struct({ step: Schema.Literal("dispatch"), key: Schema.String })

export const WorkflowPhase = Schema.Literal("opening", "active", "completed", "finished")

const WorkflowState = Schema.Struct({
  version: Schema.Literal(1),
  id: Schema.String,
  work: Schema.String,
  session_id: Text,
  phase: WorkflowPhase,
  revision: Schema.Number,
  retry_unrelated: Schema.optional(Schema.Boolean),
  /** The work is in a list that need not hold criteria, a goal or a next action, and may be read-only. */
  checklist: Schema.optional(Schema.Literal(true)),
  /** How many writes have taken effect. */
  writes: Schema.Number,
  context: Schema.NullOr(Schema.Struct({ hash: Schema.String, acknowledged: Schema.Boolean })),
  /** Saved before a write is sent, and cleared once its outcome is known. */
  pending: Schema.NullOr(Schema.Union(SavedWrite, Dispatch)),
  /** Hashes of the last checkpoint and of all evidence, so that a step which is taken up again skips them. */
  checkpoint: Text,
  evidence: Texts,
  runs: Schema.Array(SavedRun),
  reports: Schema.Array(SavedReport),
  completion: Schema.NullOr(Json)
})
export type WorkflowState = typeof WorkflowState.Type

export interface Store {
  readonly name: string
  readonly state: WorkflowState
  readonly save: (changes: Partial<WorkflowState>) => ReturnType<Files["Type"]["replace"]>
}

const folder = ".awr/workflows"
const pathOf = (name: string) => `${folder}/${name}.json`
const textOf = (state: WorkflowState) => `${JSON.stringify(state, null, 2)}\n`
const maxBytes = 64 * 1024 * 1024

const storeOf = (files: Files["Type"], name: string, state: WorkflowState, text: string): Store => {
  const changedElsewhere = () =>
    new SourceConflict({
      message: `Another process changed the workflow ${name} during this step.`,
      hint: "Drive a workflow from one process at a time. To go on: awr workflow reconcile"
    })
  const save = Effect.fnUntraced(function* (changes: Partial<WorkflowState>) {
    const state = { ...store.state, ...changes }
    const next = textOf(state)
    if (next === text) return
    yield* Effect.catchTag(files.replace(pathOf(name), next, fingerprint(text)), "SourceConflict", changedElsewhere)
    store.state = state
    text = next
  })
  const store = { name, state, save }
  return store
}

export const createStore = Effect.fnUntraced(function* (name: string, state: WorkflowState) {
  const files = yield* Files
  yield* files.create(pathOf(name), textOf(state))
  return storeOf(files, name, state, textOf(state))
})

export const findStore = Effect.fnUntraced(function* (name: string) {
  const files = yield* Files
  const text = yield* Effect.catchTag(files.readText(pathOf(name), maxBytes), "NotFound", () => Effect.void)
  if (typeof text !== "string") return undefined
  const state = yield* Either.mapLeft(
    Schema.decodeEither(Schema.parseJson(WorkflowState))(text),
    () =>
      new InvalidInput({
        message: `${pathOf(name)} is damaged, or was written by another version.`,
        hint: "Restore it, or remove it and begin again. Its runs cannot back a report without it."
      })
  )
  return storeOf(files, name, state, text)
})

export const removeStore = ({ name }: Store) => Effect.flatMap(Files, (files) => files.remove(pathOf(name)))

const unfinished = Effect.gen(function* () {
  const entries = yield* Effect.catchTag((yield* Files).list(folder), "NotFound", () => Effect.succeed([]))
  const names = entries.flatMap(({ name }) => /^(\w.*)\.json$/.exec(name)?.[1] ?? [])
  const stores = yield* Effect.forEach(names, findStore)
  return stores.flatMap((store) => (store && store.state.phase !== "finished" ? store : []))
})

export const openStore = Effect.fnUntraced(function* (name: string | undefined) {
  const [store, ...others] = name === undefined ? yield* unfinished : [yield* findStore(name)]
  if (!store) {
    return yield* new NotFound({
      message: name === undefined ? "There is no unfinished workflow." : `There is no workflow ${name}.`,
      hint: "Begin one: awr workflow begin KEY --agent NAME"
    })
  }
  if (others.length === 0) return store
  return yield* new InvalidInput({
    message: `Several workflows are unfinished: ${[store, ...others].map((it) => it?.name).join(", ")}.`,
    hint: "Name one with --workflow."
  })
})

export const standingOf = ({ name, state: { work, session_id, phase, revision } }: Store): Standing => ({
  workflow: name,
  work,
  session_id,
  phase,
  project_revision: revision
})
