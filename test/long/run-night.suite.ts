// A whole night: sixty tasks, agents that misbehave, and a runner that is killed five times.
import { setTimeout } from "node:timers/promises"
import { expect, it } from "vitest"
import { expectSoundBranch, isAlive, landings, startRun, workshop } from "../support/run.ts"

const ways = {
  ...{ T3: "crash", T22: "crash", T5: "hang", T41: "hang", T7: "ask", T33: "ask" },
  ...{ T10: "conflict", T11: "conflict", T50: "conflict", T51: "conflict", T14: "clash", T15: "clash" },
  ...{ T18: "drops-test", T26: "guts-check", T30: "breaks-after", T38: "ticks", T46: "idle" }
}
const neverLand = ["T18", "T26", "T30", "T38", "T46"]
const tasks = Array.from({ length: 60 }, (_, at) => at + 1).map((n) => ({
  id: `T${n}`,
  way: ways[`T${n}`],
  after: n % 4 === 0 ? `T${n - 3}` : n % 10 === 9 ? `T${n - 6}` : undefined
}))

it.each(["TODO.md", "work-ledger.yaml"])(
  "lands each honest task of a %s once, and no shortcut unflagged",
  { timeout: 1_500_000 },
  async (ledger) => {
    const project = await workshop(tasks, { ledger })
    const start = () => startRun(project, "--jobs", "4", "--attempts", "3", "--timeout", "30s")
    for (const [round, landed] of [3, 11, 20, 29, 40].entries()) {
      const run = start()
      while (run.child.exitCode === null && landings(project).length < landed) await setTimeout(500)
      // A different wait each time finds the runner at a different step.
      await setTimeout(round * 370)
      run.child.kill("SIGKILL")
      const { code, stdout, stderr } = await run
      expect(code, stdout + stderr).toBe("SIGKILL")
    }
    await start()
    for (const key of ["T7", "T33"]) expect((await project.spawn("answer", key, "Take blue")).stderr).toBe("")
    const { stdout, stderr } = await start()

    const honest = tasks.map(({ id }) => id).filter((id) => !neverLand.includes(id))
    const landed = landings(project)
    expect(landed.toSorted(), stdout + stderr).toEqual(honest.sort())
    for (const { id, after } of tasks.filter(({ after }) => after))
      expect(landed.indexOf(id)).toBeGreaterThan(landed.indexOf(after))
    expect(project.git("show", "awr/run:list.txt").trim().split("\n").sort()).toEqual([
      "T10",
      "T11",
      "T50",
      "T51",
      "first"
    ])
    await expectSoundBranch(project)
    project.git("merge", "awr/run")
    const shown = async (key) => (await project.spawn("work", "show", key, "--json")).out
    for (const key of ["T18", "T26", "T46"]) expect((await shown(key)).work.review.state).toBe("waiting")
    for (const key of ["T30", "T38"]) expect((await shown(key)).work.status).toBe("blocked")
    for (const key of ["T5", "T41"]) expect(isAlive(project.noted(`${key}.pid`))).toBe(false)
  }
)
