import * as Effect from "effect/Effect"
import { organizationReport } from "../../../services/domain/organization/report.ts"
import { findBranch } from "../sessions/branches.ts"
import type { Snapshot } from "./snapshot.ts"

export const verifierModule = Effect.promise(() => import("../completion/recheck.ts"))

/** The organization report. With a source SHA, completions are checked against their reports. */
export const reportOn = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  input: { readonly source_sha?: string; readonly branch?: string }
) {
  const branch = yield* findBranch(input.branch)
  const verification = input.source_sha
    ? yield* (yield* verifierModule).verifyCompleted(input.source_sha, branch.id)
    : undefined
  return organizationReport({ ...snapshot, verification })
})
