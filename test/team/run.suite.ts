import { expect, it } from "vitest"
import { projectAt, temporaryFolder } from "../support/project.ts"
import { landings, startRun, workshop } from "../support/run.ts"
import { usePostgres } from "./server.ts"

const server = usePostgres()

it("runners on two machines never take the same task", { timeout: 300_000 }, async () => {
  const ids = ["T1", "T2", "T3", "T4", "T5", "T6", "T7", "T8"]
  // Nobody finishes until both runners have filled their two jobs.
  const way = 'until [ $(ls "$PLAN"/*.starts | wc -l) -ge 4 ]; do sleep 0.1; done; work; finish'
  const origin = await workshop(ids.map((id) => ({ id, way })))
  const clones = ["laptop", "desktop"].map((AWR_MACHINE) => {
    const root = temporaryFolder()
    origin.git("clone", origin.root, root)
    return projectAt(root, { env: { ...origin.env, AWR_JOURNAL: server.url, AWR_MACHINE } })
  })
  for (const { code, stdout, stderr } of await Promise.all(clones.map((clone) => startRun(clone, "--jobs", "2"))))
    expect(code, stdout + stderr).toBe(0)
  expect(clones.flatMap((clone) => landings(clone)).sort()).toEqual(ids)
  expect(ids.map(origin.starts)).toEqual(ids.map(() => 1))
})
