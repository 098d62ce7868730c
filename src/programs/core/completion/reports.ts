// Reading reports, and holding them to their evidence. The recorded command is never run.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { relative, sep } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Report } from "../../../services/domain/completion/documents.ts"
import {
  agreementGate,
  checksGate,
  type Demand,
  evidenceGate,
  gateRefusal,
  hashGate,
  placeGate
} from "../../../services/domain/completion/gates.ts"
import { decodeInput, decodeText, describeMismatch, parseJson } from "../../../services/domain/decode.ts"
import { type EvidenceMissing, SourceFault } from "../../../services/domain/errors.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import type { EvidenceContent } from "../../../services/domain/journal/records.ts"
import { limits } from "../../../services/domain/limits.ts"
import { findSecrets, gravest, secretFault } from "../../../services/domain/secrets/screen.ts"
import { localPath } from "./evidence.ts"

export const refuseIf = (refusal: EvidenceMissing | undefined) => (refusal ? Effect.fail(refusal) : Effect.void)

/** A report is dated by this machine's clock, which may be ahead of a server's. */
const latestNow = Effect.zipWith(
  Effect.flatMap(Journal, ({ now }) => now),
  Clock.currentTimeMillis,
  Math.max
)

export const loadReport = Effect.fnUntraced(function* (locator: string) {
  const files = yield* Files
  const { root } = yield* Workspace
  const { sources, authorizedRoots } = yield* (yield* SourceIndex).project
  const unreadable = ({ message }: { message: string }) =>
    gateRefusal(
      4,
      `The report is not a readable local file here: ${message}`,
      "A report must be a file in this checkout, of at most 1 MiB."
    )
  const real = yield* Effect.mapError(files.confine(localPath(locator), authorizedRoots), unreadable)
  const path = relative(root, real).replaceAll(sep, "/")
  yield* refuseIf(
    placeGate(
      path,
      sources.filter(({ domain }) => domain === "ledger").map((source) => source.path)
    )
  )
  const bytes = yield* Effect.mapError(files.read(path, limits.inputBytes), unreadable)
  const finding = gravest(findSecrets(Buffer.from(bytes).toString()))
  return finding ? yield* new SourceFault({ path, fault: secretFault(finding) }) : { path, bytes }
})

export const decodeReport = (locator: string, bytes: Uint8Array) =>
  decodeText(locator, bytes).pipe(
    Either.flatMap((text) => parseJson(locator, text)),
    Either.mapLeft(({ fault }) => fault.message),
    Either.flatMap((json) => Either.mapLeft(decodeInput(Report, json, "ignore"), (it) => `${describeMismatch(it)}.`)),
    Either.mapLeft((problem) =>
      gateRefusal(
        5,
        `${locator} is not a report: ${problem}`,
        "It needs version, work_item, source_sha, command, scope, verified_at and checks."
      )
    )
  )

/** Gates 3 to 6, for one evidence record. `spend` is told the size of each report that is read. */
export const checkEvidence = Effect.fnUntraced(function* (
  evidence: EvidenceContent,
  demand: Demand,
  criteria: ReadonlyArray<string>,
  spend: (bytes: number) => void = () => {}
) {
  yield* refuseIf(evidenceGate(evidence, demand))
  const { report: kept, locator } = evidence
  const gone = kept !== null && (yield* (yield* Files).stat(localPath(locator)))._tag === "None"
  const bytes = gone ? Buffer.from(kept) : (yield* loadReport(locator)).bytes
  spend(bytes.length)
  yield* refuseIf(hashGate(evidence, sha256(bytes)))
  const report = yield* decodeReport(locator, bytes)
  yield* refuseIf(
    agreementGate(
      report,
      evidence,
      demand.formerKeys?.includes(report.work_item) ? report.work_item : demand.work,
      yield* latestNow
    )
  )
  yield* refuseIf(checksGate(report, criteria))
  return report
})
