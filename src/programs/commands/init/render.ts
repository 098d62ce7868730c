import { placeOf } from "../../../services/domain/errors.ts"
import { intakePaths } from "../../../services/domain/intake/discovery.ts"
import type { GitState } from "../../../services/domain/intake/inventory.ts"
import type { Diagnostic } from "../../../services/domain/sources/facts.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { clip, plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { proposingCommand, type InitInput } from "../../core/setup/input.ts"
import type { InitOutput, Preview, Understood } from "../../core/setup/output.ts"
import { question, wayToChoose } from "../../core/setup/refusals.ts"
import { organizationLines } from "../../views/organization.ts"

const mostSources = 15
const mostPassedOver = 10
const mostWarnings = 8
const localLine = "The project is local: Git ignores .awr, and AWR writes no ledger outside it."

const more = (count: number, noun: string) => (count > 0 ? [`  … and ${plural(count, `more ${noun}`)}`] : [])

const contents = ({ counts, statuses, fault, adapter }: Understood) => {
  if (fault !== null && Object.keys(counts).length === 0) return "cannot be read"
  const nouns: Record<string, string> = {
    work: "item",
    plan: adapter.startsWith("markdown-") ? "section" : "milestone"
  }
  const tally = Object.entries(statuses).map(([status, count]) => `${count} ${status}`)
  const parts = Object.entries(counts).map(([kind, count]) => plural(count, nouns[kind] ?? kind))
  const [first = "nothing found", ...rest] = parts
  return [tally.length > 0 ? `${first} (${tally.join(", ")})` : first, ...rest].join(", ")
}

const sourceLines = ({ sources, generated_files, manifest }: Preview, withTitles: boolean) => {
  const shown = sources.slice(0, mostSources)
  const rows = table(
    shown.map((source) => [
      source.domain,
      source.path + (source.path in generated_files ? " (new)" : ""),
      contents(source),
      manifest.sources.some(({ path, write }) => write && path === source.path) ? "AWR may write to it" : null
    ])
  )
  const indent = " ".repeat(4 + Math.max(0, ...shown.map(({ domain }) => domain.length)))
  const titles = ({ domain, first_titles }: Understood) =>
    withTitles && domain !== "plan" ? first_titles.map((title) => `${indent}· ${clip(title, 70)}`) : []
  return [
    ...shown.flatMap((source, at) => [rows[at] ?? "", ...titles(source)]),
    ...more(sources.length - shown.length, "source")
  ]
}

/** A repair that several warnings in a row share is printed once. */
const diagnosticLines = (found: ReadonlyArray<{ readonly path: string; readonly diagnostic: Diagnostic }>) =>
  found.flatMap(({ path, diagnostic }, at) => [
    `  ${placeOf(path, diagnostic)}: ${clip(diagnostic.message, 200)}`,
    ...(found[at + 1]?.diagnostic.repair === diagnostic.repair ? [] : [`    ${diagnostic.repair}`])
  ])

const skippedLines = ({ sources, notes }: Preview) => {
  const warnings = sources.flatMap(({ path, warnings }) => warnings.map((diagnostic) => ({ path, diagnostic })))
  const shown = warnings.slice(0, mostWarnings)
  const total = sources.reduce((sum, source) => sum + source.warning_total, 0)
  return [...diagnosticLines(shown), ...more(total - shown.length, "warning"), ...notes.map((note) => `  ${note}`)]
}

const passedOverLines = ({ passed_over, passed_over_total }: Preview) => {
  const shown = passed_over.slice(0, mostPassedOver)
  const rows = shown.map(({ path, items, open, exact, reason, flag }) => [
    path,
    `${exact ? "" : "about "}${plural(items, "item")}, ${open} open`,
    reason,
    flag
  ])
  return section("Passed over", [...table(rows), ...more(passed_over_total - shown.length, "list")])
}

const gitText = (git: GitState) => {
  if (git.state !== "repository") return git.state === "none" ? "No Git repository." : git.reason
  const changes = git.dirty_total === 0 ? "clean" : plural(git.dirty_total, "changed path")
  return `Git: ${git.branch ?? "detached"} at ${git.head?.slice(0, 8) ?? "no commit"}, ${changes}.`
}

const scanLine = ({ inventory: { file_total, skipped, skipped_total, git } }: Preview) => {
  const named = skipped.slice(0, 3).map(({ path }) => path)
  const rest = skipped_total > named.length ? ` and ${skipped_total - named.length} more` : ""
  const passed = named.length > 0 ? `; passed over ${named.join(", ")}${rest}` : ""
  return `Scanned ${plural(file_total, "file")}${passed}. ${gitText(git)}`
}

const previewEnding = (preview: Preview, { organization }: InitOutput, input: InitInput) => {
  const [choice] = preview.choices
  if (choice !== undefined) {
    const asked = preview.choices.flatMap((open) => [`  ${question(open)}`, `    ${wayToChoose(open, input).advice}`])
    return [...section("To choose", asked), next(wayToChoose(choice, input).command)]
  }
  const again = input.write_draft ? `awr init --from-draft ${shellWord(input.write_draft)}` : proposingCommand(input)
  // The failure that is reported beside this text gives the line and the repair.
  if (preview.sources.some(({ fault }) => fault !== null)) return [next(`repair what cannot be read, then ${again}`)]
  const goalIsDraft = intakePaths.goal in preview.generated_files && (input.goal ?? input.from_draft) === undefined
  const drafted = goalIsDraft ? " (a draft goal, unless you add --goal TEXT)" : ""
  return [
    "",
    ...organizationLines(organization),
    "",
    `Accepting creates ${someOf([...Object.keys(preview.generated_files).map((path) => path + (path === intakePaths.goal ? drafted : "")), manifestPath])}`,
    ...(preview.manifest.project.local ? [localLine] : []),
    `Preview ${preview.fingerprint}`,
    next(`${again} --accept`)
  ]
}

const checkLines = ({ manifest, suggested_checks = [] }: Preview) =>
  manifest.verify
    ? section("Checks that all work must pass", [
        ...table(manifest.verify.commands.map((command) => [command])),
        ...(manifest.verify.prepare ? [`  A fresh copy is first readied with: ${manifest.verify.prepare}`] : [])
      ])
    : section(
        "To require the project's own checks of all work",
        suggested_checks.length === 0
          ? []
          : [`  awr init ${suggested_checks.map((command) => `--verify ${shellWord(command)}`).join(" ")} --accept`]
      )

const renderUpdate = (preview: Preview, changed: ReadonlyArray<string>, input: InitInput) => {
  const news = { ...preview, sources: preview.sources.filter(({ path }) => changed.includes(path)) }
  const isNew = changed.length > 0 || preview.has_new_checks
  const isPreview = isNew === true && !input.accept
  return lines(
    !isNew
      ? "Nothing is new."
      : input.accept
        ? `Updated ${manifestPath}.`
        : `Preview of an update to ${manifestPath}; nothing was written.`,
    section("New or changed", sourceLines(news, isPreview)),
    input.verify || input.prepare || input.update ? checkLines(preview) : [],
    passedOverLines(preview),
    section("Skipped or doubtful", skippedLines(news)),
    isPreview &&
      input.update &&
      `\nTo leave one out for good, list its path in passed_over under [project] in ${manifestPath}.`,
    next(isPreview ? `${proposingCommand(input)} --accept` : "awr status")
  )
}

export const renderInit = (output: InitOutput, input: InitInput) => {
  const { root, state, preview, created, organization } = output
  if (preview === null) {
    return lines(
      `${root} is already initialized; nothing was changed. To look for new sources: awr init --update`,
      next("awr status")
    )
  }
  if (preview.changed) return renderUpdate(preview, preview.changed, input)
  if (state === "initialized") {
    return lines(
      `Initialized ${root}`,
      `Created ${created.join(", ")}`,
      preview.manifest.project.local && localLine,
      section("Sources", sourceLines(preview, false)),
      checkLines(preview),
      passedOverLines(preview),
      section("Skipped or doubtful", skippedLines(preview)),
      "",
      organizationLines(organization),
      next("awr start")
    )
  }
  return lines(
    `Preview of ${root}; ${input.write_draft ? `only the draft ${input.write_draft}` : "nothing"} was written.`,
    scanLine(preview),
    section("Understood", sourceLines(preview, state === "preview")),
    checkLines(preview),
    passedOverLines(preview),
    section("Skipped or doubtful", skippedLines(preview)),
    previewEnding(preview, output, input)
  )
}
