// Gathers what an audit needs from Git alone: no journal, no index, and none of the checkout's uncommitted files.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Files } from "../../../services/Files.ts"
import { Git, type Versions } from "../../../services/Git.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { allowsConfirmation } from "../../../services/domain/completion/policy.ts"
import { isWorkFile } from "../../../services/domain/completion/source-binding.ts"
import { decodeText } from "../../../services/domain/decode.ts"
import { InvalidInput, InvalidTransition } from "../../../services/domain/errors.ts"
import { settingsFiles } from "../../../services/domain/intake/lists/trackers.ts"
import { auditRange, type AuditProblem } from "../../../services/domain/proof/audit.ts"
import { blobOf, withoutModes } from "../../../services/domain/proof/capture.ts"
import { concernsOf, settingsFindings } from "../../../services/domain/proof/concerns.ts"
import { showsIn } from "../../../services/domain/proof/marks.ts"
import { decodeProof, isProofPath, proofPath, proofText } from "../../../services/domain/proof/proof-file.ts"
import { briefProof } from "../../../services/domain/proof/proof.ts"
import { type VerifySettings } from "../../../services/domain/proof/settings.ts"
import { followedChanges } from "../../../services/domain/proof/trail.ts"
import { manifestPath, type Manifest, type Project } from "../../../services/domain/sources/manifest.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { runOnce } from "../executions/run-once.ts"
import { identify, type CallerInput } from "../sessions/caller.ts"
import { findingsIn, withTexts } from "./findings.ts"
import { acceptanceBy, requirePerson } from "./review.ts"

const commitsOf = Effect.fnUntraced(function* (base: string) {
  const versions = yield* (yield* Git).versions
  const head = versions && (yield* versions.resolve("HEAD"))
  if (!versions || !head)
    return yield* new InvalidInput({
      message: "A base needs a Git repository with a commit.",
      hint: "Run it in a clone."
    })
  const tip = yield* versions.resolve(base)
  const fork = tip && (yield* versions.mergeBase(tip, head))
  if (tip && fork) return { versions, head, tip, fork }
  const branch = base.replace(/^origin\//, "")
  const refspec = /^[0-9a-f]{40,}$/.test(base) ? base : `+refs/heads/${branch}:refs/remotes/origin/${branch}`
  const fetch = `git fetch ${versions.isShallow ? "--unshallow " : ""}origin ${shellWord(refspec)}`
  return yield* new InvalidInput({
    message: tip ? `This clone has no commit that ${base} and HEAD share.` : `This clone does not have ${base}.`,
    hint: `Fetch it: ${fetch}${branch === base && refspec !== base ? `\nThen use --base origin/${branch}` : ""}`,
    details: { rule: "no_merge_base", fetch }
  })
})

export const manifestAt = Effect.fnUntraced(function* (versions: Versions, commit: string) {
  const [blob = null] = yield* versions.blobsAt([[commit, manifestPath]])
  const bytes = (yield* versions.read([blob])).get(blob ?? "")
  return bytes && (yield* (yield* SourceIndex).decodeManifest(manifestPath, yield* decodeText(manifestPath, bytes)))
})

const ledgersOf = (manifest: Manifest | undefined) =>
  manifest?.sources.filter(({ domain }) => domain === "ledger") ?? []

export const stateAt = Effect.fnUntraced(function* (
  versions: Versions,
  commit: string,
  manifest: Manifest,
  project: Pick<Project, "sources">
) {
  const files = yield* versions.diff(null, commit)
  const isWork = isWorkFile(project)
  const settings = project.sources.flatMap(settingsFiles)
  const lists = files.filter(({ path }) => !isProofPath(path) && (!isWork(path) || settings.includes(path)))
  const copy = yield* versions.copy({ versions: lists.map(({ path, after }) => [path, after]) })
  const proofFiles = files.filter(({ path }) => isProofPath(path))
  const contents = yield* versions.read(proofFiles.map(({ after }) => after))
  return {
    work: yield* (yield* SourceIndex).workIn(copy, manifest),
    proofs: proofFiles.map(({ path, after }) => ({
      path,
      read: decodeProof(path, contents.get(blobOf(after) ?? "") ?? Buffer.alloc(0))
    }))
  }
}, Effect.scoped)

export const examineRange = Effect.fnUntraced(function* (base: string) {
  const { versions, head, tip, fork } = yield* commitsOf(base)
  const [trusted, atFork, atHead] = yield* Effect.all([
    manifestAt(versions, tip),
    manifestAt(versions, fork),
    manifestAt(versions, head)
  ])
  const known = atHead ?? trusted
  if (!known)
    return yield* new InvalidInput({
      message: `Neither ${base} nor HEAD has ${manifestPath}.`,
      hint: "Set the project up and commit that: awr init"
    })

  // The base's ledgers are read as the base reads them, so that a range cannot hide a tick by a new mapping.
  const sources = Arr.dedupeWith(
    [...ledgersOf(trusted), ...ledgersOf(atHead)],
    (a, b) => (a.path ?? a.locator) === (b.path ?? b.locator)
  )
  const manifest = { ...known, sources }
  const { project } = yield* (yield* SourceIndex).preview(manifest, {})
  const [before, after] = [
    yield* stateAt(versions, fork, manifest, project),
    yield* stateAt(versions, head, manifest, project)
  ]
  const proofsOf = ({ proofs }: typeof before) => Arr.getRights(proofs.map(({ read }) => read))
  const old = new Set(proofsOf(before).map(({ id }) => id))
  const added = proofsOf(after).filter(({ id }) => !old.has(id))

  const all = (yield* versions.diff(fork, head)).map(withoutModes)
  const changes = new Map(all.map((change) => [change.path, change]))
  const settings = (trusted ?? atHead)?.verify
  const judged = { commands: settings?.commands ?? [], tests: settings?.tests }
  const blobsAtFork = (paths: ReadonlyArray<string>) => versions.blobsAt(paths.map((path) => [fork, path]))
  const texts = yield* withTexts(
    versions,
    all.filter(({ path }) => isWorkFile(project)(path))
  )
  const followed = added.flatMap(followedChanges).filter(({ path }) => !changes.has(path))
  const atBase = new Map(Arr.zip(followed, yield* blobsAtFork(followed.map(({ path }) => path))))
  const shows = showsIn(yield* versions.read([...atBase.values()]))

  const result = auditRange({
    base,
    settings,
    before: before.work,
    after: after.work,
    proofs: proofsOf(after),
    added: new Set(added.map(({ id }) => id)),
    changes,
    findings: [
      ...(yield* findingsIn(versions, texts, judged, blobsAtFork)),
      ...settingsFindings(atFork?.verify, atHead?.verify)
    ],
    isInBase: (proof) => followedChanges(proof).some((change) => shows(change, atBase.get(change))),
    mayConfirm: (work) => allowsConfirmation(work.source.options.ordinary_work_policy, work)
  })
  const unreadable = after.proofs.flatMap(({ path, read }): ReadonlyArray<AuditProblem> =>
    Either.isLeft(read) && changes.has(path)
      ? [
          {
            code: "proof_unreadable",
            work: null,
            path,
            line: null,
            message: read.left,
            hint: "Restore the file, or update AWR if a newer one wrote it."
          }
        ]
      : []
  )
  return { ...result, problems: [...unreadable, ...result.problems], versions, head, fork, settings, changes }
})

/** With `prepare` the commands run on a copy of HEAD. Without it they need what this checkout has installed. */
const rerunChecks = Effect.fnUntraced(function* (
  versions: Versions,
  head: string,
  { commands, prepare, timeout }: VerifySettings
) {
  const { root } = yield* Workspace
  const cwd = prepare
    ? yield* versions.copy({ versions: (yield* versions.diff(null, head)).map(({ path, after }) => [path, after]) })
    : root
  const runs = []
  for (const command of [...(prepare ? [prepare] : []), ...commands]) {
    const run = yield* runOnce(command, cwd, timeout)
    runs.push(run)
    if (!run.passed && command === prepare) break
  }
  return runs
}, Effect.scoped)

export const audit = Effect.fnUntraced(function* ({
  base,
  rerun
}: {
  readonly base: string
  readonly rerun?: boolean
}) {
  const { versions, head, fork, settings, tasks, problems: found } = yield* examineRange(base)
  if (rerun && !settings) {
    return yield* new InvalidInput({
      message: `${base} requires no checks, so there is nothing to run.`,
      hint: "Leave out --rerun, or require some there: awr init --verify COMMAND --accept"
    })
  }
  const reruns = rerun && settings ? yield* rerunChecks(versions, head, settings) : []
  const failed = reruns
    .filter(({ passed }) => !passed)
    .map(({ command, outcome }): AuditProblem => ({
      code: "check_failed",
      work: null,
      path: null,
      line: null,
      message: `${command} ${outcome}.`,
      hint: "Make it pass, and commit that."
    }))
  const problems = [...found, ...failed]
  const present = yield* Effect.orElseSucceed(versions.observe, () => undefined)
  return {
    ok: problems.length === 0,
    base,
    merge_base: fork,
    head,
    prefix: (yield* (yield* Git).repository)?.prefix ?? "",
    tasks: tasks.map(({ work, proof, problems }) => ({
      external_key: work.external_key,
      title: work.title,
      ok: problems.length === 0,
      proof: proof ? briefProof(proof) : null
    })),
    problems,
    reruns,
    uncommitted_proofs: present?.files.map(({ path }) => path).filter(isProofPath) ?? []
  }
})

/** A person accepts what no task's proof covers, in a proof of its own. */
export const approveRange = Effect.fnUntraced(function* (input: CallerInput & { readonly base: string }) {
  const who = yield* identify(input)
  yield* requirePerson(who, "changes that belong to no task")
  const { uncovered, changes, fork, head } = yield* examineRange(input.base)
  if (uncovered.length === 0) {
    return yield* new InvalidTransition({
      message: `Every concern since ${input.base} is covered already.`,
      hint: `See what else is wrong: awr audit --base ${shellWord(input.base)}`
    })
  }
  const bound = [...changes.values()].filter(({ path }) => uncovered.some((finding) => finding.path === path))
  const file = proofPath("range", fork, head)
  const proof = yield* acceptanceBy(who, {
    task: null,
    criteria: [],
    concerns: concernsOf(uncovered, []),
    base: fork,
    changes: bound,
    change_total: bound.length,
    ticked: false,
    file
  })
  yield* (yield* Files).overwrite(file, proofText(proof))
  return { proof, to_commit: [file] }
})
