// Counts the steps of a clean run, then fails each in turn and checks what is left.
import { isDeepStrictEqual as same } from "node:util"
import { expect, it } from "vitest"
import { failing, publishes } from "./faults-edges.ts"
import { prepare } from "./faults-scenarios.ts"
import { keepFiles, ledger, remainsOf, stateOf, strayFiles } from "./faults-state.ts"
import { ledgerFormats } from "./ledger-formats.ts"

const difference = (actual, expected) =>
  Object.keys(expected)
    .filter((part) => !same(actual[part], expected[part]))
    .map((part) => `${part} ${JSON.stringify(actual[part])} instead of ${JSON.stringify(expected[part])}`)
    .join("; ")

/** Prepares a scenario and runs it cleanly once, to learn the state before and after it. */
export const rehearse = async (name, cleanRun) => {
  const prepared = await prepare(name)
  const putBack = keepFiles(prepared.project)
  const old = stateOf(prepared.project)
  putBack()
  expect((await cleanRun(prepared)).stderr).toBe("")
  return { ...prepared, putBack, old, fresh: stateOf(prepared.project) }
}

/** Runs the next command, and then the interrupted one again if it is not done. Says how far it had come. */
export const recover = async ({ project, run, scenario, old, fresh }) => {
  const path = ledgerFormats[scenario.format]?.ledger ?? ledger
  const text = stateOf(project).files[path]
  if (![old, fresh].some(({ files }) => files[path] === text)) return { problem: `leaves the ledger as ${text}` }
  const next = await project.run("--json", "source", "list")
  const isStillInConflict = text === old.files[ledger] && next.error?.details.rule === "conflict_marker"
  if (next.code !== 0 && next.error.details.state !== "not_initialized" && !isStillInConflict)
    return { problem: `makes the next command fail: ${next.stderr}` }

  const left = stateOf(project)
  const done = same(left, fresh)
  if (!done && !scenario.inStages && !same(left, old)) return { problem: `is half done: ${difference(left, fresh)}` }
  const again = done ? { code: 0 } : await (scenario.repair?.(project, run) ?? run())
  if (again.code !== 0) return { problem: `cannot be repeated: ${again.stderr}` }
  if (strayFiles(project).length > 0) return { problem: `leaves ${strayFiles(project)}` }

  const end = stateOf(project)
  // A stage may be taken twice, and an execution that never reported stays unknown.
  const staged = {
    files: end.files,
    events: fresh.events.filter((type) => end.events.includes(type)),
    open: end.open.filter((record) => !record.startsWith("execution"))
  }
  const amiss = difference(scenario.inStages ? staged : end, fresh)
  return amiss ? { problem: `ends, once repeated, with ${amiss}` } : { done }
}

const problemWith = ({ code, error, out }, { problem, done }, scenario) => {
  if (problem) return problem
  if (code === 0) return done || scenario.admits?.(out) ? undefined : "is acknowledged, but not done"
  if (error.code === "Internal" || !error.hint) return `fails as ${JSON.stringify(error)}`
  if (done && !scenario.inStages && !error.details.write_outcome) return `is done, but reports only: ${error.message}`
}

const faultsIn = (steps) =>
  steps.flatMap((step, at) =>
    (publishes(step) ? ["once", "after", "onwards"] : ["once"]).map((how) => ({ at, how, step }))
  )

export const itSurvivesFaults = (name, chosen = (_step) => true) =>
  it(`${name} loses nothing, whichever step fails`, { timeout: 600_000 }, async () => {
    const counting = failing()
    const rehearsal = await rehearse(name, ({ run }) => run(counting.edges))
    const { project, run, scenario, putBack } = rehearsal
    expect(counting.steps.some(publishes)).toBe(true)

    const recoveries = new Map()
    const problems = []
    const faults = faultsIn(counting.steps).filter(({ step }) => chosen(step))
    for (const fault of faults) {
      putBack()
      const { steps, edges } = failing(fault)
      const result = await run(edges)
      expect(steps.length, "the run must reach its fault").toBeGreaterThan(fault.at)
      if (result.code === 0 && scenario.declines?.(result.out)) continue
      if (result.code === 0 && scenario.proof) await project.json(...scenario.proof.split(" "))
      const remains = remainsOf(project)
      if (!recoveries.has(remains)) recoveries.set(remains, await recover(rehearsal))
      const problem = problemWith(result, recoveries.get(remains), scenario)
      if (problem) problems.push(`step ${fault.at} (${fault.step}) failing ${fault.how} ${problem}`)
    }
    expect(problems).toEqual([])
  })
