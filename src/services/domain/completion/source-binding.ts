// Binds a run to the files that it ran on, and tells those from the files that runs write.
import * as Schema from "effect/Schema"
import { hashOf } from "../hash.ts"
import type { Capture, PathChange } from "../proof/capture.ts"
import { Trial } from "../proof/proof.ts"
import { Text } from "../sources/facts.ts"
import type { Project } from "../sources/manifest.ts"
import { covers } from "../sources/source-paths.ts"

/** Hashes by path. A list of pairs, since a path can be any text at all. */
export const Hashes = Schema.ReadonlyMap({ key: Schema.String, value: Schema.String })
export type Hashes = typeof Hashes.Type

export const Binding = Schema.Struct({
  /** The files that differ from the commit, or all of them. */
  sources: Hashes,
  outputs: Hashes,
  /** Absent where the files were hashed one by one. `replaced` holds the commit's version of each file that differs. */
  git: Schema.optional(Schema.Struct({ commit: Text, replaced: Hashes })),
  prove: Schema.optional(Trial)
})
export type Binding = typeof Binding.Type

export const bindingOf = ({ commit, files }: Capture, byGit: boolean): Binding => {
  const side = (name: "before" | "after"): Hashes =>
    new Map(files.flatMap((file) => (file[name] === null ? [] : [[file.path, file[name]] as const])))
  return { sources: side("after"), outputs: new Map(), ...(byGit && { git: { commit, replaced: side("before") } }) }
}

export const captureOf = ({ sources, git }: Pick<Binding, "sources" | "git">): Capture => ({
  commit: git?.commit ?? null,
  files: [...new Set([...sources.keys(), ...(git?.replaced.keys() ?? [])])].map((path) => ({
    path,
    before: git?.replaced.get(path) ?? null,
    after: sources.get(path) ?? null
  }))
})

export const sourceSha = ({ sources, git }: Pick<Binding, "sources" | "git">) =>
  hashOf(git ? [git.commit, [...git.replaced.keys()].sort(), Object.fromEntries(sources)] : Object.fromEntries(sources))

/** A file that is new, and still as a run left it. */
export const isOutput =
  (outputs: Hashes) =>
  ({ path, before, after }: PathChange) =>
    before === null && outputs.get(path) === after

export const isWithin = (path: string, scope: ReadonlyArray<string>) =>
  scope.some((place) => place === "." || path === place || path.startsWith(`${place}/`))

/** Completing work changes the ledgers and AWR's own files, so those are never the work itself. */
export const isWorkFile = ({ sources }: Pick<Project, "sources">) => {
  // The start of a ledger's path rules out nearly every file, at little cost.
  const ledgers = sources.flatMap(({ domain, path }) =>
    domain === "ledger" ? { path, start: path.replace(/^\.$|[/*].*/s, "") } : []
  )
  return (file: string) =>
    !/(?:^|\/)\.awr\//.test(file) && !ledgers.some(({ path, start }) => file.startsWith(start) && covers(path, file))
}
