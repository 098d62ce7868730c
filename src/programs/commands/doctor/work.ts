// What was left lying about: unreadable sources, stale claims and unfinished writes.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { placeOf } from "../../../services/domain/errors.ts"
import { describeHolder, holderName, isLive } from "../../../services/domain/journal/claims.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { plural, shellWord } from "../../../services/domain/text/wording.ts"
import { queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import { holdingsOn } from "../../core/sessions/holdings.ts"
import type { Diagnosis } from "./findings.ts"

const repair = (action: string, id: string, reason: string) =>
  `awr doctor repair ${action} ${shellWord(id)} --reason ${shellWord(reason)}`

const warning = (area: Diagnosis["area"], code: string, message: string, repair: string): Diagnosis => ({
  ...{ area, severity: "warning" },
  ...{ code, message, repair }
})

export const checkSources = Effect.gen(function* () {
  const { source_issues, source_warning_total: total } = queryResult(yield* takeSnapshot())
  const findings = source_issues.map((issue): Diagnosis => ({
    ...warning("sources", "source_unreadable", `${placeOf(issue.path, issue)}: ${issue.message}`, issue.repair),
    ...(issue.blocking && { severity: "damage" })
  }))
  const message = `${plural(total, "warning")} about the sources.`
  return total === 0 ? findings : [...findings, warning("sources", "source_warnings", message, "awr source list")]
})

export const checkClaims = Effect.gen(function* () {
  const journal = yield* Journal
  const now = yield* journal.now
  const claims = yield* journal.list("claim", { open: true })
  const findings = claims
    .filter((claim) => !isLive(claim, now))
    .map(({ id, work }) =>
      warning(
        "claims",
        "claim_expired",
        `The lease on ${shortKey(work)} has run out.`,
        repair("expire-claim", id, "lease ran out")
      )
    )

  const items = yield* (yield* SourceIndex).work({ keys: claims.map(({ work }) => work) })
  for (const branch of new Set(claims.map(({ branch_id }) => branch_id))) {
    for (const [work, holding] of yield* holdingsOn(branch)) {
      const { session, silent, gone } = holding
      const interrupt = (why: string) => repair("interrupt-session", session.id, why)
      const isOurs = session.checkout === (yield* Workspace).checkout
      if (silent || gone) {
        const message = `${shortKey(work)} is held by ${describeHolder(holding)}. They may still be at work.`
        findings.push(warning("claims", "holder_silent", message, interrupt("holder is gone")))
      } else if (isOurs && !items.some(({ external_key }) => external_key === work)) {
        const message = `${holderName(session)} holds ${shortKey(work)}, which is in no ledger here.`
        findings.push(warning("claims", "claim_without_work", message, interrupt("work is gone")))
      }
    }
  }

  const branches = yield* journal.list("branch")
  for (const { id, branch_id } of yield* journal.list("branch_choice")) {
    if (branch_id === null || branches.some((branch) => branch.id === branch_id)) continue
    const message = `The checkout ${id} is on the runtime branch ${branch_id}, which does not exist.`
    findings.push(
      warning("claims", "branch_invalid", message, repair("clear-invalid-branch", branch_id, "no such branch"))
    )
  }
  return findings
})

/** The snapshot before it has settled this checkout's own writes. */
export const checkWrites = Effect.gen(function* () {
  const journal = yield* Journal
  const writes = (yield* journal.list("proposal", { open: true })).map(({ id, action, path, checkout }) =>
    warning(
      "writes",
      "write_unfinished",
      `A write to ${path} (${action}) is unfinished in ${checkout}. Any awr command there settles it; if that checkout is gone, abandon it.`,
      repair("abandon-write", id, "checkout is gone")
    )
  )
  const runs = yield* journal.list("execution", { open: true })
  const observed = yield* (yield* Supervisor).inspect(runs.filter(({ executor }) => executor === "managed_local"))
  const unknown = observed.flatMap(({ key, status, reason }) =>
    status === "unknown"
      ? warning(
          "writes",
          "execution_unknown",
          `The outcome of ${key} is unknown: ${reason}.`,
          `awr execution inspect ${shellWord(key)}`
        )
      : []
  )
  return [...writes, ...unknown]
})
