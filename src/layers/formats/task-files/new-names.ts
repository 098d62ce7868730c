// Where a new task file goes and what it is called, going by its siblings.
import { posix } from "node:path"
import { readStatus } from "../../../services/domain/sources/vocabulary.ts"
import { statusNamed } from "../markdown/items/titles.ts"
import { isNamedByFolder } from "../markdown/shapes/task-file.ts"
import { slugOf } from "../markdown/syntax/text.ts"

const longestSlug = 50

/** The part of the path that is the task's own: its file without the extension, or its folder. */
const ownPart = (path: string) => {
  const { dir, name, base, ext } = posix.parse(path)
  return isNamedByFolder(path)
    ? { folder: posix.dirname(dir), name: posix.basename(dir), rest: `/${base}` }
    : { folder: dir, name, rest: ext }
}

/** Whether a file lies where work is kept that has not begun. */
export const liesWithOpenWork = (path: string) => {
  const named = statusNamed(posix.basename(ownPart(path).folder))
  return named === undefined || ["planned", "ready"].includes(readStatus(named))
}

const splitName = (name: string) => {
  const [, stem = "", digits, tail = ""] = /^((?:\p{L}+[-_]?){0,2}?)(\d+)((?:[-_. ].*)?)$/su.exec(name) ?? []
  return digits === undefined ? undefined : { stem, digits, separator: /^[-_. ]*/.exec(tail)?.[0] ?? "" }
}

export interface NewName {
  readonly title: string
  /** The ID, where the file states one or the caller chose it. */
  readonly id: string | undefined
  /** The ID of the model. */
  readonly modelId: string
  /** The name must be the ID and nothing else. */
  readonly isExact: boolean
  readonly now: number
}

/** `taken` has the paths of all task files. */
export const pathBeside = (
  model: string,
  taken: ReadonlyArray<string>,
  { title, id, modelId, isExact, now }: NewName
) => {
  const { folder, name, rest } = ownPart(model)
  const names = taken.map((path) => ownPart(path).name)
  const slug = [...slugOf(title)]
    .slice(0, longestSlug)
    .join("")
    .replace(/-$/, "")
    .replaceAll("-", /_\p{L}+_/u.test(name) ? "_" : "-")
  const numbered = splitName(name)
  const usualName = () => {
    if (id !== undefined && isExact) return id
    const dated = /^\d{4}-\d\d-\d\d([-_ ]+)/.exec(name)
    if (dated) return new Date(now).toISOString().slice(0, 10) + dated[1] + slug
    if (!numbered) return id !== undefined && name === modelId ? id : slug
    const { stem, digits, separator } = numbered
    const highest = Math.max(...names.map(splitName).map((other) => (other?.stem === stem ? Number(other.digits) : 0)))
    const number = (id && /\d+$/.exec(id)?.[0]) || String(highest + 1)
    return stem + number.padStart(digits.startsWith("0") ? digits.length : 1, "0") + (separator && separator + slug)
  }
  const usual = usualName()
    .replace(/[<>:"/\\|?*\p{Cc}]|^\./gu, "-")
    .replace(/^(?:con|prn|aux|nul|com\d|lpt\d)$/i, "$&-task")
  // Some file systems do not tell letter cases apart.
  const isTaken = (candidate: string) => names.some((other) => other.toLowerCase() === candidate.toLowerCase())
  let free = usual
  for (let count = 2; isTaken(free); count++) free = `${usual}-${count}`
  return posix.join(folder, free + rest)
}
