// What one work item costs in calls of AWR and in its output, through each interface. It fails on a wrong outcome.
import { programTransport, Workflow } from "agent-work-runtime"
import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import assert from "node:assert/strict"
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { checksOf, implement, sources } from "../examples/host/task.mjs"

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "awr-cost-")))
const program = programTransport({ env: { PATH: process.env.PATH, HOME: scratch, USER: "bench" } })
const command = ["node", "check.js"]
const checks = checksOf({ apples: 214, empty: 0 })

const metered = (cost) => async (request) => {
  const response = await program(request)
  const output = response.stdout + response.stderr
  cost.calls += 1
  cost.bytes += Buffer.byteLength(output)
  cost.tokens += countTokens(output)
  return response
}

const caller =
  (project, transport) =>
  async (...args) => {
    const { exitCode, stdout, stderr } = await transport({ args, cwd: project, stdin: "" })
    if (exitCode === 0) return stdout
    throw Object.assign(new Error(stderr), { code: /\[(\w+)\]$/m.exec(stderr)?.[1] })
  }

// Each interface takes the same five steps, so that the scenarios below are written once.
const everyday = (project, transport) => {
  const awr = caller(project, transport)
  return {
    start: () => awr("start", "CART-2"),
    save: (did, next) => awr("save", "--did", did, "--next", next),
    resume: () => awr("start"),
    verify: () =>
      awr("verify", "--", ...command).then(
        () => true,
        (error) => (error.code === "RunFailed" ? false : Promise.reject(error))
      ),
    done: (checks) => awr("done", ...checks.flatMap(({ details }, at) => ["--check", `${at + 1}=${details}`]))
  }
}

const hosted = (response_view) => (project, transport) => {
  let workflow
  let runs = 0
  const key = () => `check-${runs}`
  const read = async (observation) => {
    const { context, management } = await workflow.prepare({ observation, response_view })
    await workflow.acknowledge(context.work_context.context_hash)
    return management.decision.mode
  }
  const save = (did, next) => workflow.progress(did, next, { response_view })
  return {
    start: async (mode = "lightweight") => {
      workflow = await Workflow.begin({ project, transport, work: "CART-2", agent: "bench" })
      const observation = {
        ...{ observed_at: Date.now(), note: "One function and its check", no_deferred_wait: mode === "lightweight" },
        ...{ single_outcome: true, bounded_scope: true, single_executor: true, independently_schedulable_units: 1 },
        ...{ plan_valid: true, outcome_known: true }
      }
      assert.equal(await read(observation), mode)
      await save("Read the context", "Add the tax")
    },
    save,
    resume: async () => {
      workflow = await Workflow.open({ project, transport })
      assert.equal(await read(), "continuous")
    },
    verify: async () => {
      runs += 1
      // In the foreground, so that no polling makes the count depend on the machine.
      await workflow.run({ key: key(), purpose: "Check the totals", command, source_paths: sources, wait: true })
      return (await workflow.collectRun(key())).eligible
    },
    done: async (checks) => {
      const { report } = await workflow.prepareReport({ key: key(), reviewer: "bench", checks, evidence_key: "tax" })
      await workflow.finishReport(report.id, "Both totals are right", { response_view })
    }
  }
}

const refused = (attempt) => assert.rejects(attempt, { code: /^(EvidenceMissing|SourceConflict|RunFailed|NotFound)$/ })

const scenarios = {
  "Light task": {
    verified: 1,
    play: async (agent, project) => {
      await agent.start()
      implement(project)
      assert.equal(await agent.verify(), true)
      await agent.done(checks)
    }
  },
  "Continuous task": {
    verified: 1,
    play: async (agent, project) => {
      await agent.start("continuous")
      implement(project, 8)
      await agent.save("Added the tax", "Check the totals")
      assert.equal(await agent.verify(), false)
      await agent.save("Found that the rate is wrong", "Use 7%")
      await agent.resume()
      implement(project)
      assert.equal(await agent.verify(), true)
      await agent.done(checks)
    }
  },
  "Negative probes": {
    verified: 0,
    play: async (agent, project) => {
      await agent.start()
      await refused(agent.done(checks))
      implement(project, 8)
      assert.equal(await agent.verify(), false)
      await refused(agent.done(checks))
      implement(project)
      assert.equal(await agent.verify(), true)
      await refused(agent.done(checks.slice(0, 1)))
      implement(project, 9)
      await refused(agent.done(checks))
    }
  }
}

const parts = ["Onboarding", ...Object.keys(scenarios), "Outcome checks"]
const nothing = () => ({ calls: 0, bytes: 0, tokens: 0 })

const orchard = () => {
  const project = mkdtempSync(join(scratch, "p"))
  cpSync(new URL("../examples/orchard", import.meta.url), project, { recursive: true })
  return project
}

const measure = async (agentFor) => {
  const costs = Object.fromEntries(parts.map((part) => [part, nothing()]))
  const onboard = caller(orchard(), metered(costs.Onboarding))
  await onboard("init")
  await onboard("init", "--accept")
  for (const [name, { play, verified }] of Object.entries(scenarios)) {
    // A project is onboarded once; this only gives each scenario the same item to work on.
    const project = orchard()
    await caller(project, program)("init", "--accept")
    await play(agentFor(project, metered(costs[name])), project)
    const { organization } = JSON.parse(await caller(project, metered(costs["Outcome checks"]))("status", "--json"))
    assert.equal(organization.verified_completed, verified, name)
  }
  const total = nothing()
  for (const cost of Object.values(costs)) for (const unit in total) total[unit] += cost[unit]
  return { ...costs, Total: total }
}

try {
  const interfaces = {
    "Everyday commands": everyday,
    "Workflow, full": hosted("full"),
    "Workflow, summary": hosted("summary")
  }
  const results = await Promise.all(Object.values(interfaces).map(measure))
  const row = (cells) => console.log(`| ${cells.join(" | ")} |`)
  const cell = (cost) =>
    Object.values(cost)
      .map((count) => count.toLocaleString("en"))
      .join(" / ")
  row(["Calls / bytes / tokens", ...Object.keys(interfaces)])
  console.log("|---|---:|---:|---:|")
  for (const part of [...parts, "Total"]) row([part, ...results.map((costs) => cell(costs[part]))])

  const light = results[0]["Light task"]
  assert.ok(light.calls <= 3 && light.bytes <= 4096, "A light task may take three everyday calls and 4,096 bytes.")
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })
}
