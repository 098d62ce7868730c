// A host that takes one item from claim to completion, on a temporary copy of the orchard.
// After `npm ci`: node examples/host/host.mjs
import { programTransport, Workflow } from "agent-work-runtime"
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { checksOf, implement, sources } from "./task.mjs"

const project = mkdtempSync(join(tmpdir(), "awr-host-"))
try {
  cpSync(new URL("../orchard", import.meta.url), project, { recursive: true })
  const init = await programTransport()({ args: ["init", "--accept"], cwd: project, stdin: "" })
  if (init.exitCode !== 0) throw new Error(init.stderr)

  const workflow = await Workflow.begin({ project, work: "CART-2", agent: "example-host" })
  const { work_context } = (await workflow.prepare()).context
  console.log(work_context.rendered_context)
  await workflow.acknowledge(work_context.context_hash)

  implement(project)
  await workflow.progress("Added the tax", "Check the totals")

  const run = {
    key: "totals-1",
    purpose: "Check the totals",
    command: [process.execPath, "check.js", "totals.json"],
    source_paths: sources,
    artifact_paths: ["totals.json"]
  }
  await workflow.run(run).catch((error) => {
    // A sandbox that forbids detaching leaves the key unspent.
    if (error.code === "Unsupported") return workflow.run({ ...run, wait: true })
    if (error.code === "OutcomeUnknown") return workflow.reconcile()
    throw error
  })
  while ((await workflow.collectRun(run.key)).status === "running") await sleep(200)

  // The checks come from reading the result, not from the exit code.
  const checks = checksOf(JSON.parse(readFileSync(join(project, "totals.json"), "utf8")))
  const { report } = await workflow.prepareReport({
    key: run.key,
    reviewer: "example-host",
    checks,
    evidence_key: "tax"
  })
  const { work, phase } = await workflow.finishReport(report.id, "Both totals are right")
  console.log(`${work} is ${phase}, on ${report.path}`)
} finally {
  rmSync(project, { recursive: true, force: true, maxRetries: 5 })
}
