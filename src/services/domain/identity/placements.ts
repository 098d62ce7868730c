// A key is a name, not an identity: rows are renumbered, titles reworded and IDs reused. The journal files a task under
// the key that it first had, for ever. A placement says what one checkout's files call it now.

import * as Schema from "effect/Schema"
import { sha256 } from "../hash.ts"
import { WorkKey } from "../ids.ts"
import { isGeneratedKey } from "../planning/keys.ts"
import { Text, Texts } from "../sources/facts.ts"
import type { AdapterName } from "../sources/manifest.ts"

/** An item as one reading of the ledgers shows it. */
export const Listed = Schema.Struct({
  key: Schema.String,
  title: Schema.String,
  /** Its list's file, or the folder of its task file. */
  path: Schema.String,
  /** Absent where a record of release 0.1.0 does not say. */
  section: Schema.optional(Text),
  closed: Schema.Boolean,
  archived: Schema.Boolean,
  /** Its key is an ID that a person gave, and holds through any retitling. */
  trusted: Schema.Boolean
})
export type Listed = typeof Listed.Type

export const Placement = Schema.Struct({
  id: Schema.String,
  checkout: Schema.String,
  /** The key that the journal files it under. */
  task: Schema.String,
  /** Null while it is in no ledger here. */
  key: Text,
  last_seen: Listed,
  /** A hash of the list that it vanished from. */
  vanished_from: Text,
  /** The items that it may have become. Nobody is offered those until someone says. */
  candidates: Texts,
  /** Its earlier keys, and the earlier titles that meant the same. */
  former_keys: Texts,
  former_titles: Texts,
  /** Every title that it has had, since a change of branch may bring one back. */
  known_as: Texts
})
export type Placement = typeof Placement.Type

/** Whether reading the journal has to know of it. */
export const bearsOnReading = ({ task, key, candidates }: Placement) =>
  (key !== null && key !== task) || candidates.length > 0

/** Marks a task that has left the ledger, once another has taken its key. */
const gone = "~gone"

export interface TaskNames {
  readonly isPlain: boolean
  /** From the key in this checkout's files to the one in the journal, and back. */
  readonly filed: (key: string) => WorkKey
  readonly shown: (task: string) => WorkKey
}

export const taskNamesOf = (placements: ReadonlyArray<Placement>): TaskNames => {
  const moved = placements.flatMap(({ task, key }) => (key === null || key === task ? [] : [[key, task] as const]))
  const tasks = new Map(moved)
  const keys = new Map(moved.map(([key, task]) => [task, key]))
  const unmarked = (key: string) =>
    key.endsWith(gone) && tasks.has(key.slice(0, -gone.length)) ? key.slice(0, -gone.length) : key
  return {
    isPlain: moved.length === 0,
    filed: (key) => WorkKey.make(tasks.get(key) ?? unmarked(key)),
    shown: (task) => WorkKey.make(keys.get(task) ?? (tasks.has(task) ? task + gone : task))
  }
}

/** In YAML an item without an ID goes by its title, or by a hash of its text. */
export const hasTrustedKey = (adapter: AdapterName | undefined, { key, title }: Pick<Listed, "key" | "title">) =>
  adapter === "beads-jsonl-v1" ||
  (adapter === "yaml-ledger-v1" && !isGeneratedKey(key) && !(/\s|\P{ASCII}/u.test(title) && key.endsWith(title)))

/** An item that may be a task with a history, or a new one. */
export interface Doubt {
  readonly key: string
  readonly title: string
}

export interface Lists {
  /** As they were when they were last followed, if that is still known. */
  readonly before: ReadonlyArray<Listed> | undefined
  readonly now: ReadonlyArray<Listed>
}

const markOf = (title: string) => sha256(title).slice(0, 8)
const mostRepeated = 200

/** The journal keeps a mark of each title that several items share, for when the index and its earlier list are lost. */
export const repeatedTitles = (list: ReadonlyArray<Pick<Listed, "title">>): ReadonlyArray<string> => {
  const seen = new Set<string>()
  const repeated = new Set(list.flatMap(({ title }) => (seen.size === seen.add(title).size ? title : [])))
  return [...repeated].slice(0, mostRepeated).map(markOf)
}

export const isAmongRepeated = (marks: ReadonlyArray<string>) => (title: string) =>
  marks.length >= mostRepeated || marks.includes(markOf(title))

export const isSameSpot = (a: Listed, b: Listed | undefined) =>
  a.key === b?.key && a.title === b.title && a.path === b.path && a.section === b.section
