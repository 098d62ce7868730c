import * as Arr from "effect/Array"
import { placeOf } from "../../../services/domain/errors.ts"
import { knownHosts } from "../../../services/domain/hosts/known.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { endOf, quotedOutput } from "../../../services/domain/text/output.ts"
import { clip, plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { isWritten } from "../../core/hosts/steps.ts"
import { type SetupInput, setupCommand } from "../../core/onboarding/input.ts"
import type { HostPlan, SetupOutput } from "../../core/onboarding/output.ts"
import { question, wayToChoose } from "../../core/setup/refusals.ts"
import { changeLines } from "../../views/file-changes.ts"

const most = { lists: 5, warnings: 3, notes: 6 }
const toChange = "To change the plan, add --ledger, --verify, --client or --skip: awr setup --help"

const ledgersOf = ({ sources }: SetupOutput) => sources.filter(({ domain }) => domain === "ledger")

const openIn = (statuses: Readonly<Record<string, number>>) =>
  Object.entries(statuses)
    .filter(([status]) => !["completed", "cancelled", "archived", "unknown"].includes(status))
    .reduce((sum, [, count]) => sum + count, 0)

const taskRows = (output: SetupOutput) => {
  const { manifest, generated_files, passed_over, passed_over_total } = output
  const ledgers = ledgersOf(output)
  const rows = ledgers.slice(0, most.lists).map(({ path, counts, statuses }) => {
    if (path in generated_files) return `No task list was found, so ${path} is made.`
    const writes = manifest.sources.some((entry) => entry.write && entry.path === path)
    return `${path} has ${plural(counts["work"] ?? 0, "task")}, ${openIn(statuses)} open.${writes ? " AWR may tick and add tasks there." : ""}`
  })
  const others = passed_over.slice(0, 3).map(({ path, open }) => `${path} (${open} open)`)
  const rest = passed_over_total > others.length ? ` and ${passed_over_total - others.length} more` : ""
  return [
    ...rows,
    ...(ledgers.length > rows.length ? [`… and ${plural(ledgers.length - rows.length, "more list")}`] : []),
    ...(others.length > 0 ? [`Not read: ${others.join(", ")}${rest}. Choose with --ledger.`] : [])
  ]
}

const checkRows = ({ manifest: { verify }, new_checks, state }: SetupOutput) =>
  verify
    ? [
        `All work must pass: ${verify.commands.join("; ")}`,
        ...(verify.prepare ? [`A fresh copy is first readied with: ${verify.prepare}`] : []),
        ...(new_checks.length > 0 && state !== "set_up" ? ["Setup runs the checks once."] : [])
      ]
    : ["None, so an agent chooses its own. Require one with --verify COMMAND."]

const hostRow = ({ client, reason, files, problem }: HostPlan) => {
  const { title } = knownHosts[client]
  if (problem !== null) return `${title} is left out. ${problem}`
  const written = files.filter(isWritten).map(({ path }) => path)
  return written.length > 0 ? `${title}, since ${reason}: ${written.join(", ")}` : `${title} needs no change.`
}

const hostRows = ({ hosts }: SetupOutput) => [
  ...(hosts.length > 0 ? hosts.map(hostRow) : ["None. Connect one with --client NAME."]),
  ...(hosts.some(({ insist, files }) => insist && files.some(isWritten))
    ? ["An agent that stops with unsaved work is sent back once."]
    : [])
]

const notesOf = ({ sources, notes }: SetupOutput) => {
  const total = sources.reduce((sum, { warning_total }) => sum + warning_total, 0)
  const warnings = sources
    .flatMap(({ path, warnings }) =>
      warnings.map((warning) => `${placeOf(path, warning)}: ${clip(warning.message, 200)}`)
    )
    .slice(0, most.warnings)
  return [
    ...warnings,
    ...(total > warnings.length ? [`… and ${plural(total - warnings.length, "more warning")}, in --json`] : []),
    ...notes.slice(0, most.notes).map((note) => clip(note, 300)),
    ...(notes.length > most.notes ? [`… and ${notes.length - most.notes} more, in --json`] : [])
  ]
}

const planRows = (output: SetupOutput) => {
  const { sources, generated_files, manifest } = output
  const prose = sources.filter(({ domain, path }) => domain !== "ledger" && !(path in generated_files))
  const parts = {
    Tasks: taskRows(output),
    Context: prose.length > 0 ? [someOf([...new Set(prose.map(({ path }) => path))])] : [],
    Checks: checkRows(output),
    Hosts: hostRows(output),
    Settings: [
      manifest.project.local ? "In .awr/, which Git is kept from seeing." : "In .awr/. To undo it all: awr uninstall"
    ],
    Notes: notesOf(output)
  }
  return table(Object.entries(parts).flatMap(([label, rows]) => rows.map((row, at) => [at === 0 ? label : "", row])))
}

export const planText = (output: SetupOutput) => lines(`The plan for ${output.root}`, "", planRows(output))

const runLines = ({ runs, manifest }: SetupOutput) => {
  const prepare = manifest.verify?.prepare
  const failed = runs.filter(({ passed }) => !passed)
  // Their output shares one allowance, so that many failures do not flood the screen.
  const share = { lines: Math.ceil(16 / failed.length), characters: Math.ceil(1600 / failed.length) }
  return [
    ...runs.flatMap(({ command, passed, outcome, output_tail }) =>
      passed
        ? `${clip(command)} passed.`
        : [`Warning: ${clip(command)} ${outcome}.`, ...(output_tail ? [quotedOutput(endOf(output_tail, share))] : [])]
    ),
    ...(failed.length > 0
      ? [
          `No task can be completed while a check fails. Make it pass${prepare ? ` (if dependencies are missing: ${prepare})` : ""}, or edit [verify] in ${manifestPath}.`
        ]
      : [])
  ]
}

const firstStep = (output: SetupOutput) =>
  next(ledgersOf(output).some(({ statuses }) => openIn(statuses) > 0) ? "awr start" : 'awr add "The first task"')

const resultText = (output: SetupOutput) => {
  const { root, asked, hosts, runs, to_commit } = output
  const byHand = hosts.flatMap(({ files }) => files.filter(({ action }) => action === "by_hand"))
  const trust = hosts.flatMap(({ trust, files }) => (trust !== null && files.some(isWritten) ? `  ${trust}` : []))
  return lines(
    `Set up ${root}`,
    !asked && ["", ...planRows(output)],
    runs.length > 0 && ["", ...runLines(output)],
    section("Left for you to edit", changeLines(Arr.dedupeWith(byHand, (a, b) => a.path === b.path))),
    section("Before an agent's first task", trust),
    to_commit.length > 0 && `\nTo commit: git add ${to_commit.map(shellWord).join(" ")} && git commit -m "Set up AWR"`,
    firstStep(output)
  )
}

export const renderSetup = (output: SetupOutput, input: SetupInput): string => {
  const again = setupCommand(input)
  const [choice] = output.choices
  if (choice !== undefined) {
    const { advice, command } = wayToChoose(choice, {}, again)
    const lists = ledgersOf(output).filter(({ path }) => choice.candidates.includes(path))
    return lines(
      `${question(choice)} Nothing was written.`,
      table(
        lists
          .slice(0, most.lists)
          .map(({ path, statuses, first_titles }) => [path, `${openIn(statuses)} open`, clip(first_titles.join("; "))])
      ),
      advice,
      next(command)
    )
  }
  if (output.state === "set_up") return resultText(output)
  if (output.state === "declined") return lines("Nothing was written.", toChange)
  if (output.state === "unchanged") {
    return lines(`${output.root} is set up already; nothing was changed.`, "", planRows(output), firstStep(output))
  }
  return lines(planText(output), "", "Nothing was written.", toChange, next(`${again} --yes`))
}
