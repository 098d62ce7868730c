// Follows a command through package scripts, Make targets and script files, to what it really runs.
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { posix } from "node:path"

const Package = Schema.parseJson(Schema.Record({ key: Schema.String, value: Schema.Unknown }))

export const packageIn = (text: string | null | undefined) =>
  Option.getOrElse(Schema.decodeUnknownOption(Package)(text?.replace(/^\uFEFF/, "")), (): typeof Package.Type => ({}))

export const isPackageFile = (path: string) => posix.basename(path) === "package.json"
export const isMakefile = (path: string) => /^(?:(?:GNU)?makefile|\.?justfile|.*\.mk)$/i.test(posix.basename(path))

/** The scripts of a package, or the targets and variables of a Makefile, by name. */
export const definitionsIn = (path: string, text: string | null | undefined): ReadonlyMap<string, string> => {
  if (isPackageFile(path)) {
    const { scripts } = packageIn(text)
    return new Map(
      Object.entries(Predicate.isRecord(scripts) ? scripts : {}).map(([name, script]) => [name, String(script)])
    )
  }
  const definitions = new Map<string, string>()
  for (const [, names = "", body = ""] of (text ?? "")
    .replaceAll("\r", "")
    .matchAll(/^([\w./%-][^:=\n]*?) *[:?+]?([:=].*(?:\n(?:[ \t].*|(?=\n[ \t])))*)/gm)) {
    for (const name of names.split(" ")) definitions.set(name, (definitions.get(name) ?? "") + body.trimEnd())
  }
  return definitions
}

const wordsAfter = (text: string, programs: RegExp) =>
  [...text.matchAll(new RegExp(`(?:${programs.source})([^&|;\\n]*)`, "g"))].map(
    ([, words = ""]) => words.match(/[\w:.*/-]+/g) ?? []
  )

const namesCalled = (text: string, path: string, known: ReadonlyArray<string>) => {
  if (isPackageFile(path)) {
    const words = wordsAfter(text, /\b(?:npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all|node --run)\b/).flat()
    const names = words.flatMap((word) =>
      word.endsWith("*")
        ? known.filter((name) => name.startsWith(word.replace(/\*+$/, "")))
        : word === "t"
          ? "test"
          : word
    )
    return names.flatMap((name) => [`pre${name}`, name, `post${name}`])
  }
  const targets = wordsAfter(text, /\b(?:make|just)\b|\$\(MAKE\)|^:/).flatMap((words) =>
    words.length > 0 || text.startsWith(":") ? words : (known.find((name) => !/^[.A-Z]/.test(name)) ?? [])
  )
  // These change what every recipe does.
  const special = /\bmake\b/.test(text) ? [".IGNORE", "SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".ONESHELL"] : []
  return [...targets, ...special, ...[...text.matchAll(/\$[({](\w+)[)}]/g)].map(([, name = ""]) => name)]
}

const scriptFile =
  /(?:(?:^|[&|;(])\s*@?(?:\w+=\S*\s+)*(?=[\w.-]*\/)|\b(?:(?:ba|z)?sh|node|tsx|ts-node|bun|deno run|python[\d.]*|ruby|perl|go run|source)\s+(?:-\S+\s+)*|\s(?:-c|--config|--require|--import)[ =])["']?([\w.][\w./-]*[./][\w-]+)/gm

/** Words by which a command goes on into the folders below the project's. */
const descends =
  /\b(?:turbo|lerna|nx|cd|workspaces?)\b|\b(?:npm|pnpm|yarn|bun|make|MAKE)\b.* (?:-ws?|-r|-C|-F|--(?:recursive|filter|prefix|dir|cwd))\b/

const foldersAbove = (path: string): ReadonlyArray<string> => {
  const folder = posix.dirname(path)
  return folder === "." || folder === ".." ? [] : [folder, ...foldersAbove(folder)]
}

const definingFiles = ["package.json", "Makefile", "makefile", "justfile"]

export interface Reach {
  /** All the command text that is run. */
  readonly text: string
  /** The files that define it. Read them and ask again, until no new one is named. */
  readonly files: ReadonlyArray<string>
  /** The scripts and targets that are run, by the file that defines them. */
  readonly names: ReadonlyMap<string, ReadonlySet<string>>
  readonly scripts: ReadonlySet<string>
  /** Whether the packages below the project's folder are run too. */
  readonly isWide: boolean
}

/** `texts` holds the files that changed, and those that an earlier answer named. */
export const reachOf = (
  commands: ReadonlyArray<string>,
  texts: ReadonlyMap<string, string | null | undefined>,
  isWide = false
): Reach => {
  const definers = [...texts].flatMap(([path, text]) =>
    (isPackageFile(path) || isMakefile(path)) && (isWide || !path.includes("/") || path.endsWith(".mk"))
      ? { path, definitions: definitionsIn(path, text) }
      : []
  )
  const names = new Map(definers.map(({ path }) => [path, new Set<string>()]))
  const scripts = new Set<string>()
  // Each text with the folder that it runs in. The map grows while it is walked.
  const run = new Map(commands.map((text) => [`. ${text}`, { text, folder: "." }]))
  const add = (text: string, folder: string) => run.set(`${folder} ${text}`, { text, folder })
  for (const { text, folder } of run.values()) {
    for (const { path, definitions } of definers) {
      for (const name of namesCalled(text, path, [...definitions.keys()])) {
        names.get(path)?.add(name)
        add(definitions.get(name) ?? "", path.endsWith(".mk") ? "." : posix.dirname(path))
      }
    }
    const entered = [...text.matchAll(/\bcd +([\w./-]+)/g)].map(([, name = ""]) => posix.join(folder, name))
    for (const [, named = ""] of text.matchAll(scriptFile)) {
      for (const path of [folder, ...entered].map((from) => posix.join(from, named))) {
        scripts.add(path)
        if (/\.(?:ba)?sh$|(?:^|\/)[^.]+$/.test(path)) add(texts.get(path) ?? "", folder)
      }
    }
  }
  const text = [...new Set([...run.values()].map(({ text }) => text))].join("\n")
  if (!isWide && descends.test(text)) return reachOf(commands, texts, true)
  const folders = isWide ? new Set([...texts.keys()].flatMap(foldersAbove)) : []
  const below = [...folders].flatMap((folder) => definingFiles.map((name) => `${folder}/${name}`))
  return { text, files: [...definingFiles, ...below, ...scripts], names, scripts, isWide }
}
