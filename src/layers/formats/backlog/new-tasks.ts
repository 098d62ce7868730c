// New task files, named and laid out as Backlog.md makes them.
import * as Either from "effect/Either"
import { posix } from "node:path"
import { dominantPattern, idIn } from "../../../services/domain/planning/keys.ts"
import type { NewWork } from "../../../services/domain/planning/ledger-edit.ts"
import { namesBacklogTask } from "../../../services/domain/sources/backlog-ids.ts"
import { renderFrontMatter } from "../front-matter-edits.ts"
import { normalizeEnds } from "../line-ends.ts"
import type { LedgerText, Writer } from "../patcher.ts"
import { type ChangedField, noPlaceFor, statedFieldsOf, unusableId } from "../tracker-changes.ts"
import { checklistLines, dateOf, holds, summaryLines, valueFor } from "./fields.ts"
import { creationLock } from "./locks.ts"
import { folderOf } from "./read.ts"
import { criteria, definitionOfDone, description, renderSection } from "./sections.ts"
import { settingsIn } from "./settings.ts"

const ordinalStep = 1000
/** In characters of up to four bytes, so that the whole name stays under every file system's limit. */
const longestTitle = 50

const fileTitle = (title: string) => {
  const safe = title.replace(/['(),!@#$%^&+=[\]{};]/g, "").replace(/[<>:"/\\|?*\s\p{Cc}\p{Cs}-]+/gu, "-")
  const fitting = Buffer.byteLength(safe) > longestTitle * 4 ? [...safe].slice(0, longestTitle).join("") : safe
  return fitting.replace(/^-|-$/g, "") || "untitled"
}

const stated = (text: string, name: string) => new RegExp(`^${name}:[ \\t]*["']?([\\w.-]+)`, "m").exec(text)?.[1]

/** The IDs that the project's tasks have or had, by file name too, since a file may be unreadable. */
const idsIn = ({ files }: LedgerText) =>
  files
    .filter(({ path }) => ["tasks", "completed"].includes(folderOf(path).folder ?? ""))
    .flatMap(({ path, text }) =>
      [posix.basename(path, ".md").split(" ")[0], stated(text, "id")].map((id, at) => ({
        id: id ?? "",
        isStated: at > 0
      }))
    )
    .filter(({ id }) => /^[a-z]+-\d+(?:\.\d+)*$/i.test(id))

const numbersOf = (id: string) =>
  id
    .slice(id.indexOf("-") + 1)
    .split(".")
    .map(Number)

/** `firstFree` is past the keys that other checkouts have given out. */
const makeIdSource = (ledger: LedgerText, firstFree: string) => {
  const settings = settingsIn(ledger.settings)
  const known = idsIn(ledger)
  const pattern = dominantPattern(known.flatMap(({ id }) => (id.includes(".") ? [] : id.toUpperCase())))
  const stem = settings.prefix ? `${settings.prefix.toUpperCase()}-` : (pattern?.stem ?? "TASK-")
  const width = settings.idWidth ?? pattern?.width ?? 1
  const taken = known.map(({ id }) => id.toUpperCase())
  const [newest] = known
    .filter(({ isStated }) => isStated)
    .sort((a, b) => (numbersOf(b.id)[0] ?? 0) - (numbersOf(a.id)[0] ?? 0))

  const spent = firstFree.toUpperCase().startsWith(stem) ? (Number(firstFree.slice(stem.length)) || 1) - 1 : 0
  const next = (parent: string | undefined) => {
    const above = parent === undefined ? [] : numbersOf(parent)
    const numbers = taken.map(numbersOf).filter((other) => above.every((number, at) => other[at] === number))
    const number = String(
      Math.max(parent === undefined ? spent : 0, ...numbers.map((other) => other[above.length] ?? 0)) + 1
    )
    return parent === undefined
      ? stem + number.padStart(width, "0")
      : `${parent}.${number.padStart(width > 1 ? 2 : 1, "0")}`
  }
  const take = ({ key, isChosen }: NewWork, parent: string | undefined) => {
    const id = isChosen ? idIn(ledger, key).toUpperCase() : next(parent)
    const isUsable =
      id.startsWith(stem) &&
      /^\d+(?:\.\d+)*$/.test(id.slice(stem.length)) &&
      !taken.some((other) => namesBacklogTask(id, other))
    if (isChosen && !isUsable)
      return Either.left(unusableId(key, `Backlog.md needs an unused one such as ${next(parent)}`))
    taken.push(id)
    return Either.right(id)
  }
  /** Older releases wrote IDs in small letters. */
  const spell = (id: string) => (/^[a-z]/.test(newest?.id ?? "") ? id.toLowerCase() : id)
  return { take, spell }
}

/** New tasks go last on a board that is in use, unless none of its tasks has a rank. */
const lastOrdinal = ({ files }: LedgerText) => {
  const tasks = files.filter(({ path }) => folderOf(path).folder === "tasks" && !folderOf(path).isArchived)
  const ordinals = tasks.flatMap(({ text }) => Number(stated(text, "ordinal")) || [])
  return tasks.length > 0 && ordinals.length === 0 ? undefined : Math.max(0, ...ordinals)
}

export const appendTasks: Writer["append"] = (ledger, items, work) =>
  Either.gen(function* () {
    const { settings } = ledger
    const ids = makeIdSource(ledger, idIn(ledger, items.find(({ isChosen }) => !isChosen)?.key ?? ""))
    const given = new Map<string, string>()
    const idOf = (key: string) => given.get(key) ?? idIn(ledger, key)
    for (const item of items) {
      const { parent } = item.fields
      const isTask = (key: string) =>
        given.has(key) || work.some(({ external_key, archived }) => external_key === key && !archived)
      const unheld = statedFieldsOf(item.fields).filter((field) =>
        field === "parent" ? !isTask(parent ?? "") : !holds(settings, item.fields, field)
      )
      if (unheld.length > 0) return yield* Either.left(noPlaceFor("Backlog.md", item, unheld))
      given.set(item.key, yield* ids.take(item, parent && idOf(parent)))
    }

    const ordinal = lastOrdinal(ledger)
    const { eol } = normalizeEnds(ledger.files.at(-1)?.text ?? "")
    const files = items.map(({ key, fields }, at) => {
      const id = idOf(key)
      const value = (field: ChangedField) => valueFor(settings, fields, field, (other) => ids.spell(idOf(other)))
      const lines = [
        ...renderFrontMatter([
          ["id", ids.spell(id)],
          ["title", value("title") ?? id],
          ["status", value("status")],
          ["assignee", []],
          ["created_date", dateOf(ledger.now)],
          ["labels", value("tags") ?? []],
          ["milestone", value("milestone")],
          ["dependencies", value("depends_on") ?? []],
          ["parent_task_id", value("parent")],
          ["priority", value("priority")],
          ["type", value("kind")],
          ["ordinal", ordinal === undefined ? undefined : ordinal + ordinalStep * (at + 1)]
        ]),
        ...renderSection(description, summaryLines(fields.summary)),
        ...renderSection(criteria, checklistLines(fields.acceptance ?? [])),
        ...renderSection(definitionOfDone, checklistLines(settingsIn(settings).definitionOfDone))
      ]
      const path = posix.join(ledger.path, "tasks", `${id.toLowerCase()} - ${fileTitle(fields.title ?? id)}.md`)
      return { path, text: lines.join(eol) + eol }
    })
    return { files, locks: [creationLock(ledger)] }
  })
