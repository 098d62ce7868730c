// Reads a history file, and what the project holds that bears on it.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { decodeInput, decodeText, describeMismatch, parseJson } from "../../../services/domain/decode.ts"
import { InvalidInput, Unsupported } from "../../../services/domain/errors.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import { limits, MiB } from "../../../services/domain/limits.ts"
import type { ProofFile } from "../../../services/domain/migration/classify.ts"
import { findConflicts, refusalOf } from "../../../services/domain/migration/conflicts.ts"
import { History, historyVersion } from "../../../services/domain/migration/history.ts"
import { planImport } from "../../../services/domain/migration/plan.ts"
import type { Present } from "../../../services/domain/migration/present.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { refuseSecrets } from "../project/files.ts"
import { holdingsOn } from "../sessions/holdings.ts"

const historyBytes = 16 * MiB

export const readHistory = Effect.fnUntraced(function* (file: string) {
  const text = yield* (yield* Files).readText(resolve((yield* Workspace).cwd, file), historyBytes)
  const json = yield* parseJson(file, text)
  if (Predicate.hasProperty(json, "version") && Predicate.isNumber(json.version) && json.version > historyVersion) {
    return yield* new Unsupported({
      message: `${file} is a history of version ${json.version}, and this AWR reads version ${historyVersion}.`,
      hint: "Upgrade AWR."
    })
  }
  yield* refuseSecrets(json)
  return yield* Either.mapLeft(
    decodeInput(History, json),
    (mismatch) =>
      new InvalidInput({
        message: `In ${file}, ${mismatch.path.length === 0 ? "the history " : ""}${describeMismatch(mismatch)}.`,
        hint: 'A history is {"version": 1} with the lists actors, delegations, sessions and evidence. Lists count from 0.'
      })
  )
})

const readProof = Effect.fnUntraced(function* (path: string) {
  const files = yield* Files
  const { authorizedRoots } = yield* (yield* SourceIndex).project
  return yield* files.confine(path, authorizedRoots).pipe(
    Effect.flatMap(() => files.read(path, limits.inputBytes)),
    Effect.flatMap((bytes) => Either.map(decodeText(path, bytes), (text) => ({ sha256: sha256(bytes), text }))),
    Effect.catchAll(({ message }) => Effect.succeed<ProofFile>({ unreadable: message.replace(/\.$/, "") }))
  )
})

/** A key, whole or as lists print it. A looser match could tie history to the wrong item unnoticed. */
const workNamed = Effect.fnUntraced(function* (name: string) {
  const index = yield* SourceIndex
  const [exact] = yield* index.work({ keys: [name] })
  if (exact || !name.includes("md-")) return exact
  const similar = yield* index.work({ resembling: name }, { limit: 50 })
  const [only, other] = similar.filter(({ external_key }) => shortKey(external_key) === name)
  return other ? undefined : only
})

const lookUp = Effect.fnUntraced(function* <Key extends string, A, E, R>(
  keys: ReadonlyArray<Key | null | undefined>,
  find: (key: Key) => Effect.Effect<A | undefined, E, R>
) {
  const found = new Map<string, A>()
  for (const key of new Set(keys)) {
    const value = key ? yield* find(key) : undefined
    if (key && value) found.set(key, value)
  }
  return found
})

const byId = <A extends { readonly id: string }>(records: ReadonlyArray<A>) => new Map(records.map((it) => [it.id, it]))

const readPresent = Effect.fnUntraced(function* ({ delegations, sessions, evidence }: History) {
  const journal = yield* Journal
  const names = [...sessions, ...evidence].map(({ work }) => work)
  const work = yield* lookUp(names, workNamed)
  const workKeys = [...work.values()].map(({ external_key }) => external_key)
  const evidenceKeys = evidence.map(({ external_key }) => external_key)
  const proofPaths = delegations.map(({ proof }) => proof?.path)
  const active = yield* journal.list("session", { open: true })
  return {
    now: yield* journal.now,
    work,
    holdings: yield* holdingsOn(null),
    checkpoints: yield* lookUp(workKeys, (work: WorkKey) =>
      Effect.map(journal.list("checkpoint", { work, branch: null, limit: 1 }), ([latest]) => latest)
    ),
    // A conversation is known by its own ID, whatever its host is called.
    busy: new Set(active.filter(({ caller }) => caller.kind !== "conversation").map(({ agent_id }) => agent_id)),
    actors: byId(yield* journal.list("actor")),
    marks: byId(yield* journal.list("import_mark")),
    evidence: yield* lookUp(evidenceKeys, (key) => Effect.map(journal.list("evidence", { key }), ([only]) => only)),
    proofs: yield* lookUp(proofPaths, readProof)
  } satisfies Present
})

/** The plan for a history as things stand, unless they conflict with it. */
export const planFor = Effect.fnUntraced(function* (file: string, history: History) {
  const present = yield* readPresent(history)
  yield* refusalOf(file, findConflicts(history, present)) ?? Effect.void
  return { plan: planImport(history, present), present }
})
