// The runs whose failure still stands.
import { type Execution, isSettled } from "../../../services/domain/journal/executions.ts"

/**
 * Only a later pass clears a failure: a pass of the same command, or of any `verify` where the one that failed is not
 * among the project's `required` checks. A run that was stopped, or that rewrote its sources, says less than a failure
 * before it, and so does not take its place.
 */
export const standingFailures = (newestFirst: ReadonlyArray<Execution>, required: ReadonlyArray<string>) => {
  const passed = new Set<string>()
  const standing = new Map<string, Execution>()
  for (const run of newestFirst.filter(isSettled)) {
    const anyCheck = JSON.stringify([run.work])
    const isOwnSeries = !run.verifies || required.includes(run.purpose)
    const series = isOwnSeries ? JSON.stringify([run.work, run.command]) : anyCheck
    const later = standing.get(series)
    if (run.status === "succeeded" && !run.rewritten) passed.add(series).add(run.verifies ? anyCheck : series)
    else if (!passed.has(series) && (!later || (!later.exit_code && run.exit_code))) standing.set(series, run)
  }
  return [...standing.values()]
}
