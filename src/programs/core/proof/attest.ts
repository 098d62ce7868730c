// Works out what stands behind a completion: its changes, its concerns, and whether those hold it for review.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { isByProduct } from "../../../services/domain/completion/by-products.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import { put, type Session } from "../../../services/domain/journal/records.ts"
import { netChanges, withoutModes, type PathChange } from "../../../services/domain/proof/capture.ts"
import { concernsOf, criteriaFindings, settingsFindings } from "../../../services/domain/proof/concerns.ts"
import { isCode, isTestFile } from "../../../services/domain/proof/file-kinds.ts"
import { marksOf } from "../../../services/domain/proof/marks.ts"
import { taskProofPath } from "../../../services/domain/proof/proof-file.ts"
import type { Proof, ProvenChange, Trial } from "../../../services/domain/proof/proof.ts"
import { holdingKinds, needsReview, weakenings } from "../../../services/domain/proof/settings.ts"
import type { KindedFinding, TextChange } from "../../../services/domain/proof/test-concerns.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { manifestPath, type Project } from "../../../services/domain/sources/manifest.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import type { PresentFiles } from "../completion/sources.ts"
import { isLocal } from "../project/files.ts"
import { ambientConversation } from "../sessions/ambient.ts"
import { partyOf } from "../sessions/caller.ts"
import { failingTestsRemoved, findingsIn, withTexts } from "./findings.ts"
import { settled, stretchesOf } from "./stretches.ts"

const most = { changes: 200, followed: 8 }

/** Tests are often rewritten or left out, so the code is what is followed first. */
const provenChanges = (
  changes: ReadonlyArray<PathChange>,
  texts: ReadonlyArray<TextChange>,
  isTest: (path: string) => boolean
) => {
  const latest = new Map(texts.map((change) => [change.path, change]))
  const weight = ({ path, after }: PathChange) =>
    Number(after === null) * 4 + Number(!isCode(path)) * 2 + Number(isTest(path))
  let followed = 0
  return netChanges(changes)
    .map(withoutModes)
    .sort((a, b) => weight(a) - weight(b))
    .slice(0, most.changes)
    .map((change): ProvenChange => {
      const { before, after } = latest.get(change.path) ?? {}
      const isFollowed =
        before !== undefined &&
        after !== undefined &&
        change.before !== change.after &&
        !isByProduct(change.path) &&
        followed++ < most.followed
      return isFollowed ? { ...change, marks: marksOf(before ?? "", after ?? "") } : change
    })
}

/** A proof is read on other machines, where this one's folders mean nothing. */
const portable = (root: string) => (text: string) =>
  withholdCredentials(
    text
      .replaceAll(root, ".")
      .replace(
        /(?<![\w.:/-])(?:\/(?:home|Users|root|tmp|usr|opt|var|private|nix|mnt)|[A-Z]:)(?:[/\\][^\s/\\'"]+)*[/\\](?=[^\s/\\'"])/g,
        "…/"
      )
  )

export const conversationHash = (id: string | undefined) => (id === undefined ? null : sha256(id).slice(0, 12))

export interface Attestation {
  readonly project: Project
  readonly work: Work
  readonly session: Session
  readonly basis: Exclude<Proof["basis"], "declared">
  readonly criteria: Proof["criteria"]
  readonly commands: Proof["commands"]
  readonly prove: Trial | null
  readonly open_loops: ReadonlyArray<string>
  readonly present: PresentFiles | undefined
  /** A new JSON file that cites this is a script's report or input. It is about the work, and no part of it. */
  readonly source_sha?: string
}

export const attest = Effect.fnUntraced(function* ({
  project,
  work,
  session,
  basis,
  criteria,
  commands,
  prove,
  open_loops,
  present,
  source_sha
}: Attestation) {
  const journal = yield* Journal
  const versions = present?.versions
  const { stretches, changes: all } = yield* stretchesOf(work, present)
  const read = versions && all ? yield* withTexts(versions, all) : []
  const isPaperwork = ({ path, before, after }: TextChange) =>
    before === null && path.endsWith(".json") && source_sha !== undefined && after?.includes(source_sha)
  const texts = read.filter((change) => change.path !== manifestPath && !isPaperwork(change))
  const own = new Set(texts.map(({ path }) => path))
  const changes = all?.filter(({ path }) => own.has(path)) ?? null
  const [start] = stretches

  // A new [verify] table that came in with others' commits is the project's word, not the work's.
  const isManifestOthers =
    versions &&
    all &&
    present.commit &&
    weakenings(start?.verify, project.verify).length > 0 &&
    ![...all, ...present.files].some(({ path }) => path === manifestPath) &&
    (yield* versions.blobsAt([[present.commit, manifestPath]]))[0]
  const tables = [isManifestOthers ? undefined : start?.verify, project.verify]
  const judged = {
    commands: [
      ...tables.flatMap((it) => it?.commands ?? []),
      ...(project.verify ? [] : commands.map(({ command }) => command))
    ],
    tests: tables.flatMap((it) => it?.tests ?? [])
  }

  const untested = changes?.filter(({ path }) => !isTestFile(judged.tests)(path)).map(({ path }) => path) ?? []
  // An ID begins with its time, and a stretch has its claim's. The rest is random, so it says nothing of the order.
  const since = start?.id.slice(0, 10) ?? ""
  const runs = start ? yield* journal.list("execution", { work: work.external_key, limit: 50 }) : []
  const failures = runs.filter(({ id, verifies, status }) => verifies && status === "failed" && id > since)
  const findings: ReadonlyArray<KindedFinding> = [
    ...(present ? yield* failingTestsRemoved(failures, present, isTestFile(judged.tests)) : []),
    ...(basis === "verified" && changes?.length === 0
      ? [{ kind: "no_change" as const, path: null, text: "no file changed while the work was held" }]
      : []),
    ...(versions ? yield* findingsIn(versions, texts, judged, (paths) => versions.hash(paths)) : []),
    ...settingsFindings(tables[0], project.verify),
    ...(start ? criteriaFindings(start, work) : []),
    ...(prove?.result === "passes_without_change"
      ? (untested.length > 0 ? untested : [null]).map((path) => ({
          kind: "passes_without_change" as const,
          path,
          text: prove.reason ?? "the tests pass without this change"
        }))
      : [])
  ]
  const concerns = concernsOf(findings, tables.flatMap(holdingKinds))
  const isHeld = tables.some((table) => needsReview(table, concerns))
  const cleaned = portable((yield* Workspace).root)
  const { caller } = session
  const conversation = yield* ambientConversation

  const proof: Proof = {
    version: 1,
    id: yield* journal.newId,
    task: { key: work.external_key, title: work.title, section: work.section },
    basis,
    by: partyOf(session),
    conversation: conversationHash(caller.kind === "conversation" ? caller.name : conversation?.id),
    at: yield* journal.now,
    branch: present?.branch ?? null,
    base: start?.base ?? null,
    criteria: criteria.map(({ text, seen }) => ({ text, seen: seen && cleaned(seen) })),
    commands: commands.map((it) => (it.required ? it : { ...it, command: cleaned(it.command) })),
    prove: prove && { ...prove, reason: prove.reason && cleaned(prove.reason) },
    changes: changes && provenChanges(changes, texts, isTestFile(judged.tests)),
    change_total: netChanges(changes ?? []).length,
    shared_with: [...new Set(stretches.flatMap(({ shared_with }) => shared_with))].map(shortKey),
    concerns,
    review: isHeld ? { state: "waiting" } : null,
    ...(open_loops.length > 0 && { open_loops: open_loops.map(cleaned) }),
    file: tables.some(Boolean) && !(yield* isLocal) ? taskProofPath(work) : null,
    ticked: false
  }
  // Work that waits for review is still measured from its start, so finishing it again clears only what was mended.
  const puts = stretches.flatMap((stretch) =>
    isHeld && stretch.state === "running" ? [] : put("stretch", isHeld ? stretch : settled(stretch))
  )
  return { proof, puts }
})
