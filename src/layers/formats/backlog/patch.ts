// Changes a Backlog.md task in its file, which keeps its name and its folder.
import * as Either from "effect/Either"
import { idIn } from "../../../services/domain/planning/keys.ts"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import { frontMatterOf, scalarText, setFrontMatter } from "../front-matter-edits.ts"
import { normalizeEnds, replaceLines } from "../line-ends.ts"
import { type PatchFault, unverified, verifying, type Writer } from "../patcher.ts"
import { nearestPriority, sortChanges, states } from "../tracker-changes.ts"
import { checklistLines, dateOf, frontMatterNames, holds, summaryLines, valueFor } from "./fields.ts"
import { taskLock } from "./locks.ts"
import { appendTasks } from "./new-tasks.ts"
import { folderOf, readBacklog, referenceFrom } from "./read.ts"
import { criteria, description, enclosed, findSection, renderSection, type Section } from "./sections.ts"
import { settingsIn } from "./settings.ts"

/** A section's lines, counted in the whole file and without the blank ones around an unmarked section. */
const locate = (text: string, section: Section) => {
  const lines = text.split(/\r?\n/).slice(0, -1)
  const body = lines.findIndex((line, at) => at > 0 && line.trimEnd() === "---") + 1
  const found = findSection(lines.slice(body), section)
  if (!found) return { lines, body, span: undefined }
  let [start, end] = [found.start + body, found.end + body]
  while (!found.isMarked && end > start && lines[end - 1]?.trim() === "") end--
  while (!found.isMarked && start < end && lines[start]?.trim() === "") start++
  return { lines, body, span: { ...found, start, end } }
}

const setSection = (text: string, section: Section, rewrite: (old: ReadonlyArray<string>) => ReadonlyArray<string>) => {
  const { lines, body, span } = locate(text, section)
  if (!span) {
    const at = section === description ? body : lines.findLastIndex((line) => line.trim() !== "") + 1
    const gap = lines[at]?.trim() ? [""] : []
    return replaceLines(text, at, at, [...renderSection(section, rewrite([])), ...gap])
  }
  const content = rewrite(lines.slice(span.start, span.end))
  const needsMarks = !span.isMarked && content.some((line) => /^## |^\s*<!--/.test(line)) && section === description
  return replaceLines(text, span.start, span.end, needsMarks ? enclosed(section, content) : content)
}

const putAway = ({ title }: WorkFact, path: string): PatchFault => ({
  rule: "task_put_away",
  message: `"${title}" lies in ${path}, where Backlog.md counts it as closed whatever its status.`,
  repair: "Move the file back into the tasks folder, and try again."
})

const update: Writer["update"] = (ledger, item, changes) =>
  Either.gen(function* () {
    const { settings } = ledger
    const file = yield* Either.fromNullable(
      ledger.files.find(({ path }) => path === item.place.file),
      () => unverified("the task's file was not found")
    )
    const { isArchived, folder } = folderOf(file.path)
    const opens = changes.status && !["completed", "cancelled"].includes(changes.status)
    if (opens && (folder === "completed" || (isArchived && !states(item, changes, "status"))))
      return yield* Either.left(putAway(item, file.path))

    const { text, restore } = normalizeEnds(file.text)
    const front = frontMatterOf(text)
    const { written, unheld } = sortChanges(item, changes, {
      // Only moving its file makes a draft a task.
      holds: (field) => holds(settings, changes, field) && !(field === "status" && folder === "drafts"),
      has: (field) =>
        field === "summary" || field === "acceptance"
          ? locate(text, field === "summary" ? description : criteria).span !== undefined
          : front.has(frontMatterNames[field] ?? "")
    })

    const ownId = scalarText(front.get("id")) ?? ""
    const spell = (id: string) => (/^[a-z]/.test(ownId) ? id.toLowerCase() : id)
    const fields = written.flatMap((field): Array<readonly [string, unknown]> => {
      const name = frontMatterNames[field]
      return name ? [[name, valueFor(settings, changes, field, (key) => spell(idIn(ledger, key)))]] : []
    })
    const updated = scalarText(front.get("updated_date"))
    if (updated && written.length > 0)
      fields.push(["updated_date", dateOf(ledger.now).slice(0, updated.length > 10 ? undefined : 10)])

    let patched = yield* setFrontMatter(text, fields, (name, member) =>
      name === "dependencies" ? spell(referenceFrom(ownId.toUpperCase())(member)) : member
    )
    if (written.includes("summary")) patched = setSection(patched, description, () => summaryLines(changes.summary))
    if (written.includes("acceptance"))
      patched = setSection(patched, criteria, (old) => checklistLines(changes.acceptance ?? [], old))
    return { files: [{ path: file.path, text: restore(patched) }], unheld, locks: [taskLock(ledger, item)] }
  })

export const backlogPatcher = verifying(readBacklog, {
  update,
  append: appendTasks,
  priorityFor: ({ settings }, wanted) => {
    const { priorities } = settingsIn(settings)
    return nearestPriority(priorities, wanted).toLowerCase()
  }
})
