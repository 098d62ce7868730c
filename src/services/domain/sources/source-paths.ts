// Which files a ledger's path stands for: one file, a folder, or a pattern in which `*` is any part of one name.
import { dirname } from "node:path"
import { escapeRegExp } from "../text/wording.ts"

export const isPattern = (path: string) => path.includes("*")

/** Files and folders that lie among the lists without being one. */
export const isCompanion = (name: string) =>
  /^(?:\.|node_modules$|_?archived?$|(?:readme|_?index)(?:\.[\w-]+)*$)|(?:^|[-_. ])templates?(?:\.\w+)?$|^_?template[-_.]/i.test(
    name
  )

export const matchesName = (part: string, name: string) =>
  isPattern(part)
    ? !isCompanion(name) && new RegExp(`^${part.split("*").map(escapeRegExp).join(".*")}$`, "s").test(name)
    : part === name

/** The names that a pattern's wildcards stand for in a path, if it matches. */
const namesMatched = (pattern: string, path: string) => {
  const [parts, names] = [pattern.split("/"), path.split("/")]
  const matches = parts.length === names.length && parts.every((part, at) => matchesName(part, names[at] ?? ""))
  return matches ? names.filter((_, at) => isPattern(parts[at] ?? "")) : undefined
}

/** Where `openspec archive` would move the files that a path names. */
export const archivePattern = (path: string) => {
  const [, changes, name, rest] = /^((?:.+\/)?openspec\/changes)\/(?!archive\/)([^/]+)\/(.+)$/.exec(path) ?? []
  return changes === undefined ? undefined : `${changes}/archive/*${name}/${rest}`
}

/** Where a file lay before `openspec archive` moved it. */
export const beforeArchiving = (path: string) =>
  path.replace(/(?<=(?:^|\/)openspec\/changes\/)archive\/(?:\d{4}-\d\d-\d\d-)?(?=[^/]+\/)/, "")

/** Whether a file is, or lies in, what a source's path names. */
export const covers = (sourcePath: string, file: string) =>
  [file, beforeArchiving(file)].some(
    (path) => sourcePath === "." || path.startsWith(`${sourcePath}/`) || namesMatched(sourcePath, path) !== undefined
  )

/** Each list of a pattern numbers its own work, so its keys start with the names that the wildcards matched. */
export const keyPrefixOf = ({ path, options }: { path: string; options: { key_prefix?: string } }, file: string) => {
  const names = (namesMatched(path, file) ?? namesMatched(path, beforeArchiving(file)) ?? []).map((name) =>
    name.replace(/\.(?:md|markdown|ya?ml|jsonl?)$/i, "")
  )
  return [options.key_prefix ?? [], names].flat().join("/") || undefined
}

/** A folder and each one above it, nearest first. */
export const ancestors = (folder: string): ReadonlyArray<string> =>
  dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))]
