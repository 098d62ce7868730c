// Writes Task Master's tasks.json: changes to a task, new tasks and new subtasks.
import * as Either from "effect/Either"
import type { NewWork } from "../../../services/domain/planning/ledger-edit.ts"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import { pointerStep } from "../adapter.ts"
import { nodesByPointer } from "../json/tree.ts"
import { normalizeEnds } from "../line-ends.ts"
import { type LedgerText, type PatchFault, unverified, verifying, type Writer } from "../patcher.ts"
import { nearestPriority, noPlaceFor, sortChanges, statedFieldsOf, unusableId } from "../tracker-changes.ts"
import { makeEditor, writtenEntries } from "../yaml/patch/editor.ts"
import { jsonManner } from "../yaml/patch/habits.ts"
import { appendMembers } from "../yaml/patch/list-edits.ts"
import { setFields } from "../yaml/patch/record.ts"
import { entryNamed, type Node } from "../yaml/syntax/tree.ts"
import { fieldsFor, holds, namesOf, type TaskId, taskIdOf, type TaskSetting, writtenDependency } from "./fields.ts"
import { currentTagIn, defaultTag, readTaskRecords } from "./read.ts"

const prioritiesIn = (work: ReadonlyArray<WorkFact>) => [
  ...new Set(["high", "medium", "low", ...work.flatMap(({ priority }) => priority ?? [])])
]

const textIn = (record: Node, name: string) => {
  const value = entryNamed(record, name)?.value
  return value?.kind === "scalar" ? value.text : null
}

/** Which of a tag's tasks each count in its metadata counts. Subtasks are in neither. */
const counted = { taskCount: () => true, completedCount: (task: Node) => textIn(task, "status") === "done" }

const openTasks = ({ files: [file], options }: LedgerText, work: ReadonlyArray<WorkFact>) => {
  const { text, restore } = normalizeEnds(file?.text ?? "")
  const nodes = nodesByPointer(text)
  const editor = makeEditor(text)
  const priorities = prioritiesIn(work)
  const holderOf = (tag: string) =>
    [tag === defaultTag ? nodes.get("") : undefined, nodes.get(`/${pointerStep(tag)}`)].find(
      (holder) => holder && entryNamed(holder, "tasks")?.value.kind === "list"
    )
  const settingOf = (
    id: TaskId,
    record: Node | undefined,
    resolve = (key: string) => taskIdOf(options, key)
  ): TaskSetting => {
    const firstId = nodes.get(`${holderOf(id.tag)?.pointer}/tasks/0/id`)
    const hasTextIds = firstId?.kind === "scalar" && firstId.style === "double"
    return { ...id, record, resolve, hasTextIds, priorities }
  }
  /** A count that was right stays right. One that was not is Task Master's to rebuild, and is left alone. */
  const keepCount = (tag: string, name: keyof typeof counted, step: number) => {
    const holder = holderOf(tag)
    const [metadata, tasks] = ["metadata", "tasks"].map((part) => holder && entryNamed(holder, part)?.value)
    if (step === 0 || metadata?.kind !== "map" || !tasks) return
    const count = writtenEntries(tasks).filter(({ value }) => counted[name](value)).length
    if (textIn(metadata, name) === String(count))
      setFields(editor, metadata, [[name, count + step]], jsonManner(editor.text, metadata))
  }
  const draft = () => ({
    files: file ? [{ path: file.path, text: restore(editor.result()) }] : [],
    locks: file ? [`${file.path}.lock`] : []
  })
  return { nodes, editor, holderOf, settingOf, keepCount, draft }
}

const update: Writer["update"] = (ledger, item, changes, work) => {
  const { nodes, editor, settingOf, keepCount, draft } = openTasks(ledger, work)
  const record = nodes.get(item.place.pointer)
  if (record === undefined) return Either.left(unverified("the task's record was not found"))
  const task = settingOf(taskIdOf(ledger.options, item.external_key), record)
  const { written, unheld } = sortChanges(item, changes, {
    holds: (field) => holds(task, changes, field),
    has: (field) => namesOf[field]?.some((name) => entryNamed(record, name)) ?? false
  })
  const fields = written.flatMap((field) => fieldsFor(task, changes, field))
  if (fields.length > 0 && entryNamed(record, "updatedAt"))
    fields.push(["updatedAt", new Date(ledger.now).toISOString()])
  const says = (name: string, member: string) =>
    name === "dependencies" ? String(writtenDependency(task, member)) : member
  setFields(editor, record, fields, jsonManner(editor.text, record), says)
  if (written.includes("status") && item.parent === null)
    keepCount(
      task.tag,
      "completedCount",
      Number(changes.status === "completed") - Number(counted.completedCount(record))
    )
  return Either.right({ ...draft(), unheld })
}

const newRecord = (task: TaskSetting, { fields }: NewWork) => {
  const [number, part] = task.id.split(".")
  const id = part === undefined && task.hasTextIds ? number : Number(part ?? number)
  const texts = { id, title: task.id, description: fields.title ?? task.id, details: "" }
  const usual =
    part === undefined
      ? { ...texts, testStrategy: "", status: "pending", dependencies: [], priority: "medium", subtasks: [] }
      : { ...texts, status: "pending", dependencies: [] }
  const stated = statedFieldsOf(fields).flatMap((field) => (field === "parent" ? [] : fieldsFor(task, fields, field)))
  return new Map<string, unknown>([...Object.entries(usual), ...stated])
}

/** A list that gains tasks: a tag's, or a task's subtasks. `owner` is absent where that task is new too. */
interface TaskList {
  readonly owner: Node | undefined
  readonly name: "tasks" | "subtasks"
  /** Includes those of records that could not be read. */
  readonly numbers: Array<number>
  readonly added: Array<Map<string, unknown>>
}

const listIn = (owner: Node | undefined, name: TaskList["name"]): TaskList => {
  const list = owner && entryNamed(owner, name)?.value
  const ids = (list ? writtenEntries(list) : []).map(({ value }) => entryNamed(value, "id")?.value)
  const numbers = ids.map((id) => (id?.kind === "scalar" && Number(id.text?.split(".").at(-1))) || 0)
  return { owner, name, numbers, added: [] }
}

const append: Writer["append"] = (ledger, items, work) =>
  Either.gen(function* () {
    const { nodes, editor, holderOf, settingOf, keepCount, draft } = openTasks(ledger, work)
    const root = nodes.get("")
    const tags = [
      currentTagIn(ledger.settings),
      defaultTag,
      ...(root ? writtenEntries(root) : []).map(({ key }) => key)
    ]
    const currentTag = tags.find(holderOf) ?? defaultTag
    // This one is past the keys that other checkouts have given out.
    const firstFree = taskIdOf(ledger.options, items.find(({ isChosen }) => !isChosen)?.key ?? "")
    const given = new Map<string, TaskId>()
    const resolve = (key: string) => given.get(key) ?? taskIdOf(ledger.options, key)
    const lists = new Map<string, TaskList>()
    const listKey = (tag: string, parent = "") => `${tag}/${parent}`

    const place = (item: NewWork): Either.Either<{ item: NewWork; id: TaskId; list: TaskList }, PatchFault> => {
      const { key, isChosen, fields } = item
      const chosen = isChosen ? taskIdOf(ledger.options, key) : undefined
      const parent = fields.parent === undefined ? undefined : resolve(fields.parent)
      const tag = parent?.tag ?? chosen?.tag ?? currentTag
      const isParentNew = given.has(fields.parent ?? "")
      const parentPointer = work.find(({ external_key }) => external_key === fields.parent)?.place.pointer
      const owner = !parent ? holderOf(tag) : isParentNew ? undefined : nodes.get(parentPointer ?? "none")
      // Subtasks have no subtasks.
      if (parent && (parent.id.includes(".") || !(owner || isParentNew)))
        return Either.left(noPlaceFor("Task Master", item, ["parent"]))
      if (!parent && !owner) return Either.left(unusableId(key, `there is no tag "${tag}"`))

      const list = lists.get(listKey(tag, parent?.id)) ?? listIn(owner, parent ? "subtasks" : "tasks")
      lists.set(listKey(tag, parent?.id), list)
      const stem = parent ? `${parent.id}.` : ""
      const spent = !parent && firstFree.tag === tag && /^\d+$/.test(firstFree.id) ? Number(firstFree.id) - 1 : 0
      const next = Math.max(spent, ...list.numbers) + 1
      const number = chosen ? Number(chosen.id.slice(stem.length)) : next
      const id = { tag, id: `${stem}${number}` }
      const isFree = Number.isInteger(number) && number > 0 && !list.numbers.includes(number)
      if (chosen && !(isFree && chosen.id === id.id && chosen.tag === tag))
        return Either.left(unusableId(key, `Task Master needs a free number here, such as ${stem}${next}`))
      list.numbers.push(number)
      given.set(key, id)
      return Either.right({ item, id, list })
    }

    for (const { item, id, list } of yield* Either.all(items.map(place))) {
      const task = settingOf(id, undefined, resolve)
      const unheld = statedFieldsOf(item.fields).filter(
        (field) => field !== "parent" && !holds(task, item.fields, field)
      )
      if (unheld.length > 0) return yield* Either.left(noPlaceFor("Task Master", item, unheld))
      const record = newRecord(task, item)
      const subtasks = lists.get(listKey(id.tag, id.id))
      list.added.push(subtasks ? record.set("subtasks", subtasks.added) : record)
    }

    // Subtasks first, since the last task's new field stands before a new task.
    for (const { owner, name, added } of [...lists.values()].sort((a, b) => a.name.localeCompare(b.name))) {
      if (owner === undefined) continue
      const list = entryNamed(owner, name)?.value
      const last = list && writtenEntries(list).at(-1)?.value
      if (list?.kind === "list" && last) appendMembers(editor, list, added, jsonManner(editor.text, last))
      else setFields(editor, owner, [[name, added]], jsonManner(editor.text, owner))
    }
    for (const tag of new Set([...given.values()].map(({ tag }) => tag)))
      keepCount(tag, "taskCount", lists.get(listKey(tag))?.added.length ?? 0)
    return draft()
  })

export const taskMasterPatcher = verifying(readTaskRecords, {
  update,
  append,
  priorityFor: (_, wanted, work) => nearestPriority(prioritiesIn(work), wanted)
})
