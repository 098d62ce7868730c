// One way to reach each writing operation.
import * as Effect from "effect/Effect"
import { cpSync } from "node:fs"
import { join } from "node:path"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { peekAtArguments } from "../../src/programs/cli/argv.ts"
import { findOperation } from "../../src/programs/runtime/catalog.ts"
import { recordDrill } from "../../src/programs/core/migration/gate.ts"
import { sha256 } from "../../src/services/domain/hash.ts"
import { conflict } from "./conflicts.ts"
import { ledgerFormats, writableProject } from "./ledger-formats.ts"
import { atRevision, folderWith, ledgerOf, projectOf, repository } from "./project.ts"

const supervisor = fakeSupervisor()

/** Gives the words of a command line, with the present revision where the operation needs one. */
const wordsOf = async (project, line) => {
  const words = ["--json", ...line.split(" ")]
  const operation = await Effect.runPromise(findOperation(peekAtArguments(words).words))
  const pinned = operation.cli.example.includes("--expected-revision") || /^(work manage|session (ch|wa|co))/.test(line)
  return pinned ? [...words, ...(await atRevision(project))] : words
}

const given = async (project, ...lines) => {
  let last
  for (const line of lines) last = await project.json(...(await wordsOf(project, line)).slice(1))
  return last
}

const withFile = (project, path, value) => {
  project.write(path, JSON.stringify(value))
  return path
}

const sha = "a".repeat(40)
const checks = [{ name: "works", passed: true, details: "It ran", criteria: ["A works"] }]

const addEvidence = (project) => {
  const facts = { source_sha: sha, command: "npm test", scope: ["src"], verified_at: project.time.now() }
  const locator = withFile(project, "report.json", { version: 1, work_item: "A", ...facts, checks })
  const evidence = { external_key: "run", evidence_type: "report", level: "locally_verified", summary: "s" }
  const bound = { work_item_key: "A", locator, sha256: sha256(project.read(locator)), ...facts }
  return `evidence add --input ${withFile(project, "evidence.json", { ...evidence, ...bound })}`
}

const completion = (project) => {
  const input = { version: 1, source_sha: sha, acceptance: [{ criterion: "A works", evidence: ["run"] }] }
  return `--reason Passed --input ${withFile(project, "input.json", input)}`
}

const observeCompaction = (project) => {
  const observation = {
    ...{ compaction_id: "c1", sequence: 1, observed_at: 10, trigger: "automatic", model: "m", source: "test" },
    ...{ measurement_scope: "full_request", measurement_basis: "host_reported" },
    ...{ after_tokens: 50, context_window_tokens: 100 }
  }
  return `session compaction observe --input ${withFile(project, "compaction.json", { observation })}`
}

const manifestWithPolicy = `
[project]
name = "Faults"
external_key = "faults"
context_profile = "minimal"

[[sources]]
domain = "ledger"
role = "primary"
path = "work-ledger.yaml"
adapter = "yaml-ledger-v1"
options.ordinary_work_policy = { version = 1, policy_id = "p", authorized_by = "owner", authorized_at = 1, reason = "Prose", work_items = ["A"] }
`

const checkpoint = `--context-hash ${"c".repeat(64)} --digest Did --next-action Next`
const session = "--agent ada --provider test --model none"
const backup = ".awr/backups/kept"
const begin = "workflow begin A --agent ada"
const workflowRun = "workflow run --key r1 --purpose Check --source a.js --wait -- true"
const acknowledge = async (project) =>
  `workflow acknowledge ${(await given(project, "workflow prepare")).context.work_context.context_hash}`
const progress = "workflow progress --digest Did --next-action Next"
const ownEvidence = (project) => addEvidence(project).replace("evidence add", "workflow evidence")
const prepareReport = (project) =>
  `workflow prepare-report --input ${withFile(project, "review.json", { key: "r1", reviewer: "ada", checks, evidence_key: "a-run" })}`

/** A report cites the logs of its run, which only the real supervisor writes. */
const runForReal = async (project) => {
  await given(project.with({ edges: {} }), workflowRun)
  return "workflow collect-run --key r1"
}

/** The repair that a workflow's errors name. */
const reconciled = (retry) => async (project, run) => {
  const { out } = await project.run("--json", "workflow", "reconcile")
  return out?.phase === "finished" ? { code: 0 } : (retry?.(project) ?? run())
}
const inWorkflow = { inStages: true, repair: reconciled() }

const namesTheFault = ({ packet }) => packet.includes("Cannot use work-ledger.yaml")

/** It takes several steps that each stand alone, so a failure may leave some done. Repeating it does the rest. */
const inStages = true

/**
 * `after` is what happens first, and `run` the command under test. Each is a command line, or a function that gives one.
 * `admits` recognizes a success that says what it left undone, and `declines` one that says what it did instead.
 * `proof` is a command that must succeed after each success. `format` names a ledger to use instead of the YAML one.
 */
export const scenarios = {
  init: {
    uninitialized: true,
    run: "init --goal Ship --accept",
    inStages,
    declines: ({ preview }) => preview.inventory.skipped.some(({ reason }) => reason === "unreadable")
  },
  setup: {
    uninitialized: true,
    run: "setup --verify true --client claude --yes",
    inStages,
    // It names a list that it could not read, and goes on without it.
    declines: ({ passed_over }) => passed_over.some(({ path }) => path === "work-ledger.yaml")
  },
  start: { run: "start A", inStages, admits: ({ notes }) => notes.some((note) => note.includes("not marked")) },
  save: { after: ["start A"], run: "save --did Did --next Next --ask Why?" },
  verify: { after: ["start A"], run: "verify --source a.js -- true", inStages },
  done: { after: ["start A", "verify --source a.js -- true"], run: "done --check 1=Seen", inStages },
  stop: { after: ["start A"], run: "stop --blocked Waiting" },
  answer: { after: ["start A", "save --next Next --ask Why?"], run: "answer A Because" },
  review: {
    after: ["init --verify true --accept", "start A", "verify", "done --check 1=Seen"],
    run: "review A --changes Again",
    inStages
  },
  "work close-loop": {
    after: ["start A", "save --next Next --open-loop Later", "verify --source a.js -- true", "done --check 1=Seen"],
    run: "work close-loop A 1"
  },
  add: { run: "add New --criterion Works --after A" },
  "source sync": {
    format: "checklist",
    after: [
      (project) => {
        project.edit(".awr/project.toml", "write = true", "write = false")
        return "start Dig"
      },
      ...["verify --source a.js -- true", "done --check 1=Seen", "init --allow-writes --accept"]
    ],
    run: "source sync --accept",
    inStages
  },
  "work identify": {
    format: "checklist",
    after: ["start Dig"],
    run: async (project) => {
      project.edit("TODO.md", "Dig beds", "Turn the soil")
      await given(project, "status")
      return "work identify Turn same"
    }
  },
  "work create": { run: "work create --title New --accept" },
  "work edit": { run: "work edit A --next-action Other --accept" },
  "work claim": { after: ["session start --work A " + session], run: "work claim A --agent ada" },
  "work release": { after: ["start A"], run: "work release A" },
  "work handoff": { after: ["start A", "save --next Next"], run: "work handoff A" },
  "work progress": { after: ["start A"], run: "work progress A --reason Why --next-action Other" },
  "work block": { after: ["start A"], run: "work block A --reason Why --blocker Keys" },
  "work unblock": {
    after: ["start A", "work block A --reason Why --blocker Keys"],
    run: "work unblock A --reason Why --next-action Again"
  },
  "work cancel": { after: ["start A"], run: "work cancel A --reason Why" },
  "work reopen": { after: ["work cancel A --reason Why"], run: "work reopen A --reason Why --next-action Again" },
  "work complete": {
    after: ["start A", addEvidence],
    run: (project) => `work complete A ${completion(project)}`
  },
  "work confirm": {
    after: [
      (project) => {
        project.write(".awr/project.toml", manifestWithPolicy)
        return "start A"
      }
    ],
    run: "work confirm A --reason Read"
  },
  "work manage": {
    after: ["start A"],
    run: async (project) => {
      const { contract_fingerprint } = await given(project, "work assess A")
      const observation = { observed_at: 1, note: "Small", single_outcome: true }
      return `work manage --input ${withFile(project, "in.json", { work: "A", request_key: "k", contract_fingerprint, observation })}`
    }
  },
  "session start": { run: `session start --work A --claim ${session}` },
  "session checkpoint": { after: ["start A"], run: `session checkpoint ${checkpoint}` },
  "session wait": { after: ["start A"], run: `session wait --question Why? ${checkpoint}` },
  "session reply": {
    after: ["start A"],
    run: async (project) =>
      `session reply ${(await given(project, `session wait --question Why? ${checkpoint}`)).wait.id} --reply Because`
  },
  "session end": { after: ["start A"], run: "session end" },
  "session resume": { after: ["start A", "save --next Next"], run: `session resume --work A ${session}` },
  "session compaction observe": { after: ["start A"], run: observeCompaction },
  "session compaction defer": {
    after: ["start A"],
    run: async (project) =>
      `session compaction defer --observation-event-id ${(await given(project, observeCompaction(project))).observation_event_id}`
  },
  "source reindex": {
    run: (project) => {
      project.edit("work-ledger.yaml", "Do A", "Do more")
      return "source reindex --force"
    },
    inStages
  },
  "source resolve": {
    run: (project) => {
      const titled = (from, to) => (it) => it.edit("work-ledger.yaml", from, to)
      conflict(project, titled("Do A", "Do more"), titled("Do A\n    status: ready", "Do A\n    status: draft"))
      return "source resolve --accept"
    },
    inStages
  },
  "intake review": { run: "intake review --source work-ledger.yaml --write-draft draft.json", inStages },
  "execution run": {
    after: ["start A"],
    run: "execution run --key k --purpose Build --wait -- true",
    inStages,
    // A key is never run twice, even when its first run came to nothing.
    repair: (project) => project.run(..."execution run --key other --purpose Build --wait -- true".split(" "))
  },
  "execution register": { after: ["start A"], run: "execution register --key k --purpose CI --reference ci://1" },
  "execution abandon": {
    after: ["start A", "execution register --key k --purpose CI --reference ci://1"],
    run: "execution abandon k --reason Gone"
  },
  "workflow begin": { run: begin, ...inWorkflow },
  "workflow prepare": { after: [begin], run: "workflow prepare", ...inWorkflow },
  "workflow acknowledge": { after: [begin], run: acknowledge, ...inWorkflow },
  "workflow progress": { after: [begin, acknowledge], run: progress, ...inWorkflow },
  "workflow run": {
    after: [begin, acknowledge, progress],
    run: workflowRun,
    inStages,
    repair: reconciled((project) => project.run(...workflowRun.replace("r1", "r2").split(" ")))
  },
  "workflow prepare-report": { after: [begin, acknowledge, progress, runForReal], run: prepareReport, ...inWorkflow },
  "workflow finish-report": {
    after: [begin, acknowledge, progress, runForReal],
    run: async (project) =>
      `workflow finish-report --reason Reviewed --report-id ${(await given(project, prepareReport(project))).report.id}`,
    ...inWorkflow
  },
  "workflow context": { after: [begin], run: "workflow context", ...inWorkflow },
  "workflow evidence": { after: [begin], run: ownEvidence, ...inWorkflow },
  "workflow finish": {
    after: [begin, acknowledge, progress, ownEvidence],
    run: (project) => `workflow finish ${completion(project)}`,
    ...inWorkflow
  },
  "workflow collect-run": { after: [begin, acknowledge, progress], run: runForReal, ...inWorkflow },
  "client install": { run: "client install --client claude --accept", inStages },
  "client uninstall": {
    after: ["client install --client claude --accept"],
    run: "client uninstall --client claude --accept",
    inStages
  },
  "client bind": { run: "client bind --client generic --external-session chat --work A", inStages },
  "client progress": {
    after: ["client bind --client generic --external-session chat --work A"],
    run: "client progress --client generic --external-session chat --next-action Next"
  },
  "client hook": {
    after: ["client bind --client generic --external-session chat --work A"],
    stdin: (project) => JSON.stringify({ hook_event_name: "PreCompact", session_id: "chat", cwd: project.root }),
    run: "client hook --client generic",
    inStages
  },
  "handoff export": { after: ["start A"], run: "handoff export --out HANDOFF.md", inStages, declines: namesTheFault },
  "handoff refresh": {
    after: ["start A", "handoff export --out HANDOFF.md", "save --next Other"],
    run: "handoff refresh HANDOFF.md",
    declines: namesTheFault,
    inStages
  },
  "handoff transfer": { after: ["start A"], run: "handoff transfer --client generic --user-confirmed", inStages },
  "handoff decline": { after: ["start A"], run: "handoff decline --conversation chat" },
  uninstall: { after: ["start A", "client install --client claude --accept"], run: "uninstall --accept", inStages },
  "evidence add": { after: ["start A"], run: addEvidence },
  "event append": { run: "event append --type test.failed --summary Red --work A" },
  "proposal recover": {
    run: async (project) =>
      `proposal recover ${(await given(project, "work cancel A --reason Why")).proposal.id} --actor ada --reason Cut`
  },
  "doctor repair expire-claim": {
    run: async (project) => {
      const { claim } = await given(project, `session start --work A --claim --ttl-ms 1000 ${session}`)
      project.time.advance(2000)
      return `doctor repair expire-claim ${claim.id} --reason Gone`
    }
  },
  "doctor repair interrupt-session": {
    run: async (project) =>
      `doctor repair interrupt-session ${(await given(project, "start A")).session.id} --reason Gone`
  },
  "doctor repair rebuild-records": { after: ["start A"], run: "doctor repair rebuild-records", inStages },
  "runtime backup": {
    after: ["start A"],
    run: `runtime backup --to ${backup}`,
    inStages,
    proof: `runtime check ${backup}`
  },
  "runtime restore": {
    after: ["start A", `runtime backup --to ${backup}`, "stop"],
    run: `runtime restore ${backup}`,
    inStages
  },
  "migrate apply": {
    uninitialized: true,
    run: async (project) => {
      cpSync(join(repository, "src/programs/commands/migrate/drill-project"), project.root, { recursive: true })
      await given(project, "init --accept --ledger work-ledger.yaml")
      await project.use(recordDrill)
      return `migrate apply history.json --expected-preview ${(await given(project, "migrate preview history.json")).fingerprint}`
    }
  },
  "branch create": { run: "branch create trial --actor ada --reason Try" },
  "branch switch": {
    after: ["branch create trial --actor ada --reason Try"],
    run: "branch switch trial --actor ada --reason Try"
  }
}

const addPlan = (project) => {
  project.write("plan.md", "- [ ] Build shed\n  - [ ] Pour floor\n- [ ] Paint shed (depends on Build shed)\n")
  return "add --plan plan.md"
}
const done = { after: ["start Dig", "verify --source a.js -- true"], run: "done --check 1=Seen", inStages }

/** The writes to other ledgers than YAML. A plan for Backlog.md makes several files, under that tool's lock. */
export const formatScenarios = {
  "done in a checklist": { format: "checklist", ...done },
  "a plan in a checklist": { format: "checklist", run: addPlan },
  "cancelling in a table": { format: "table", run: "work cancel T-2 --reason Why" },
  "a plan in Backlog.md": { format: "Backlog.md", run: addPlan }
}

/** The operations that have no scenario, by the reason why. */
export const exempt = {
  "It records one event in an empty journal, so there is nothing to lose": ["doctor repair start-anew"],
  "It creates only missing files, the manifest last, and can be repeated": ["doctor repair restore-manifest"],
  "It writes only by the refresh, which every scenario runs": [
    ...["status", "report", "ready", "search", "capabilities", "decision list", "decision show", "intake inspect"],
    ...["work list", "work graph", "work history", "work show", "work assess", "work prepare-completion"],
    ...["session list", "session show", "session compaction inspect", "context delta", "client show"],
    ...["source list", "source scan", "source show", "execution list", "execution show", "execution inspect"],
    ...[
      "recovery inspect",
      "handoff check",
      "handoff validate",
      "handoff resume",
      "evidence show",
      "event show",
      "event history"
    ],
    ...["work prepare", "context bootstrap", "context compile"],
    ...["doctor", "doctor repair abandon-checkpoint", "runtime check", "runtime restore-preview"],
    ...["migrate preview", "migrate actors"],
    ...["proposal list", "proposal show", "branch list", "branch show"]
  ],
  "It is one transaction, by the same code as the other repairs": [
    "doctor repair clear-invalid-branch",
    "doctor repair abandon-write"
  ],
  "It writes only by the refresh, and one file whole or not at all": ["board"],
  "It works on a fixture of its own, and records one event here": ["migrate drill"],
  "Each of its writes is one transaction or another command's, and its own suite kills it": ["run"],
  "It needs a server, and the team suite interrupts it": ["runtime move"],
  "It makes or removes one file, whole or not at all": ["note"],
  "It writes nothing": ["completions", "audit"],
  "It only deletes files that nothing needs, one at a time": ["doctor repair prune-logs"],
  "It is the repair that the workflow scenarios run": ["workflow reconcile"]
}

/** Brings a new project to where the scenario's command can run, and gives the function that runs it. */
export const prepare = async (name) => {
  const scenario = scenarios[name] ?? formatScenarios[name]
  const plain = scenario.uninitialized
    ? folderWith({ "work-ledger.yaml": ledgerOf({ id: "A" }) })
    : scenario.format
      ? await writableProject(ledgerFormats[scenario.format])
      : await projectOf({ id: "A" }, { id: "B" })
  const project = plain.with({ edges: { supervisor }, stdin: scenario.stdin?.(plain) })
  project.write("a.js", "one")
  const lineOf = (step) => (typeof step === "string" ? step : step(project))
  for (const step of scenario.after ?? []) await given(project, await lineOf(step))
  const line = await lineOf(scenario.run)
  const first = await wordsOf(project, line)
  /** With edges it is the first attempt, and without them a later one. */
  const run = async (edges) =>
    project.with({ edges: { supervisor, ...edges } }).run(...(edges ? first : await wordsOf(project, line)))
  return { project, run, scenario, words: first }
}
