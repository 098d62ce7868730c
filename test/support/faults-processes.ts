// Real awr processes that are killed, meddled with or given a wrong clock.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { recover, rehearse } from "./faults-sweep.ts"
import { repository, temporaryFolder } from "./project.ts"

const preload = join(repository, "test/support/faults-preload.cjs")

/** The project as a process sees it that has this fault; see the preloaded module. */
export const withFault = (project, fault) =>
  project.with({ env: { ...project.env, NODE_OPTIONS: `--require "${preload}"`, FAULT: JSON.stringify(fault) } })

export const itSurvivesKills = (name, chosen = (_step) => true) =>
  it(`${name} loses nothing, whichever write a SIGKILL precedes`, { timeout: 600_000 }, async () => {
    const log = join(temporaryFolder(), "steps")
    // The scenario was set up on the fake clock.
    const spawn = ({ project, words }, fault) =>
      withFault(project, { shiftMs: project.time.now() - Date.now(), ...fault }).spawn(...words)
    const rehearsal = await rehearse(name, (prepared) => spawn(prepared, { log }))
    const steps = readFileSync(log, "utf8").trim().split("\n")
    expect(steps.some(chosen)).toBe(true)

    const problems = []
    for (const [killAt, step] of [...steps.entries()].filter(([, step]) => chosen(step))) {
      rehearsal.putBack()
      expect((await spawn(rehearsal, { killAt })).code).toBe("SIGKILL")
      const { problem } = await recover(rehearsal)
      if (problem) problems.push(`killed before step ${killAt} (${step}), it ${problem}`)
    }
    expect(problems).toEqual([])
  })
