// The taskmaster-json-v1 adapter: tasks and subtasks, under tags or in the older untagged layout.
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { Diagnostic, Place } from "../../../services/domain/sources/facts.ts"
import type { Adapter } from "../adapter.ts"
import { type JsonPath, parsePlaced } from "../json/places.ts"
import {
  criteriaIn,
  decodeRecord,
  factsOf,
  Id,
  JsonScalar,
  maybe,
  requiring,
  skippedRecord,
  textOf,
  type TrackerItem,
  WordList
} from "../tracker-records.ts"

const decodeTask = decodeRecord(
  Schema.Struct({
    id: Id,
    title: Schema.String,
    status: maybe(Schema.String),
    description: maybe(Schema.String),
    details: maybe(WordList),
    testStrategy: maybe(WordList),
    acceptanceCriteria: maybe(WordList),
    priority: maybe(JsonScalar),
    dependencies: maybe(Schema.Array(Id)),
    subtasks: maybe(Schema.Array(Schema.Unknown))
  })
)
const holdsTasks = Schema.is(Schema.Struct({ tasks: Schema.Array(Schema.Unknown) }))

const idsIn = (tasks: ReadonlyArray<unknown>) =>
  new Set(tasks.filter(Schema.is(Schema.Struct({ id: Id }))).map(({ id }) => String(id).trim()))

const decodeState = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ currentTag: Schema.String })))

export const defaultTag = "master"

export const currentTagIn = (settings: string | undefined) =>
  Option.getOrUndefined(decodeState(settings))?.currentTag ?? defaultTag

interface TaskList {
  readonly tag: string
  readonly path: JsonPath
  readonly tasks: ReadonlyArray<unknown>
  readonly parent?: { readonly id: string; readonly taskIds: ReadonlySet<string> }
}

const readList = (
  { tag, path, tasks, parent }: TaskList,
  placeOf: (path: JsonPath) => Place
): ReadonlyArray<Either.Either<TrackerItem, Diagnostic>> => {
  // The default tag keeps plain IDs even beside others, so that adding a tag renames nothing.
  const keyOf = (id: string) => (tag === defaultTag ? id : `${tag}/${id}`)
  const fullId = (written: string | number) => {
    const id = String(written).trim()
    return parent && !id.includes(".") ? `${parent.id}.${id}` : id
  }
  const ids = idsIn(tasks)
  /** A bare number means a sibling if there is one, and otherwise the task of that number. */
  const referenceFrom = (own: string) => (written: string | number) => {
    const id = String(written).trim()
    const isSibling = ids.has(id) && fullId(id) !== own
    return keyOf(!isSibling && parent?.taskIds.has(id) ? id : fullId(id))
  }
  return tasks.flatMap((value, at) => {
    const place = placeOf([...path, at])
    const decoded = decodeTask(value)
    if (Either.isLeft(decoded)) {
      const what = parent ? "subtask" : "task, with any subtasks,"
      return [Either.left({ ...skippedRecord(what, decoded.left, place.start_line), pointer: place.pointer })]
    }
    const task = decoded.right
    const id = fullId(task.id)
    const item: TrackerItem = {
      external_key: keyOf(id),
      title: textOf(task.title) ?? id,
      place,
      raw_status: textOf(task.status),
      priority: textOf(task.priority),
      section: tag === defaultTag ? null : tag,
      parent: parent ? keyOf(parent.id) : null,
      summary: textOf([task.description, task.details].flat().filter(Boolean).join("\n\n")),
      acceptance: [...criteriaIn(task.acceptanceCriteria), ...criteriaIn(task.testStrategy)],
      depends_on: requiring((task.dependencies ?? []).map(referenceFrom(id)))
    }
    const subtasks = {
      tag,
      path: [...path, at, "subtasks"],
      tasks: task.subtasks ?? [],
      parent: { id, taskIds: parent?.taskIds ?? ids }
    }
    return [Either.right(item), ...readList(subtasks, placeOf)]
  })
}

const notTaskMaster: Diagnostic = {
  rule: "tracker_format",
  message: 'This is not a Task Master file: it has no "tasks" list, at the top or under a tag.',
  repair: "Name Task Master's tasks.json, or convert this file to a Markdown or YAML ledger.",
  line: 1
}

/** What each record states itself. */
export const readTaskRecords: Adapter = ({ text, options, settings }) =>
  Either.flatMap(parsePlaced(text), ({ value, placeOf }) => {
    const entries = Predicate.isRecord(value) ? Object.entries(value) : []
    const untagged = holdsTasks(value) ? [{ tag: defaultTag, path: ["tasks"], tasks: value.tasks }] : []
    const tagged = entries.flatMap(([tag, held]) =>
      holdsTasks(held) ? [{ tag, path: [tag, "tasks"], tasks: held.tasks }] : []
    )
    const lists = [...untagged, ...tagged]
    if (lists.length === 0) return Either.left(notTaskMaster)
    const emptyTags = (untagged.length > 0 ? [] : entries)
      .filter(([, held]) => Predicate.isRecord(held) && !holdsTasks(held))
      .map(([tag]) => skippedRecord("tag", 'it has no "tasks" list', placeOf([tag]).start_line))
    const current = currentTagIn(settings)
    const isSidelined = ({ tag }: TaskList) => tag !== current && lists.some((list) => list.tag === current)
    const [skipped, items] = Arr.separate(
      lists.flatMap((list) =>
        readList(list, placeOf).map(
          Either.map((item): TrackerItem => (isSidelined(list) ? { ...item, sidelined: true } : item))
        )
      )
    )
    return Either.right(factsOf(items, [...emptyTags, ...skipped], options))
  })

/** A subtask without a priority has its parent's. */
export const readTaskMaster: Adapter = (source) =>
  Either.map(readTaskRecords(source), (facts) => {
    const priorities = new Map<string | null, string | null>()
    const work = facts.work.map((fact) => {
      const priority = fact.priority ?? priorities.get(fact.parent) ?? null
      priorities.set(fact.external_key, priority)
      return { ...fact, priority }
    })
    return { ...facts, work }
  })
