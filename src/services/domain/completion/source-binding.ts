// Binds a run to the files that it ran on, and tells those from the files that runs write.
import * as Schema from "effect/Schema"
import { hashOf } from "../hash.ts"

/** Hashes by path. A list of pairs, since a path can be any text at all. */
export const Hashes = Schema.ReadonlyMap({ key: Schema.String, value: Schema.String })
export type Hashes = typeof Hashes.Type

export const Binding = Schema.Struct({ sources: Hashes, outputs: Hashes })
export type Binding = typeof Binding.Type

export type Tree = ReadonlyMap<string, { readonly hash: string; readonly tracked: boolean }>

const hashesWhere = (tree: Tree, keep: (path: string, file: { hash: string; tracked: boolean }) => boolean): Hashes =>
  new Map([...tree].filter(([path, file]) => keep(path, file)).map(([path, { hash }]) => [path, hash]))

export const sourceSha = (sources: Hashes) => hashOf(Object.fromEntries(sources))

/** What a run created stays an output until Git tracks it or it changes outside a run. */
export const sourcesOf = (tree: Tree, outputs: Hashes = new Map()) =>
  hashesWhere(tree, (path, { hash, tracked }) => tracked || outputs.get(path) !== hash)

export const outputsOf = (after: Tree, sources: Hashes) => hashesWhere(after, (path) => !sources.has(path))

/** The sources that were edited or removed, and the files that are new and not as the run left them. */
export const changedSince = ({ sources, outputs }: Binding, now: Tree) => [
  ...[...sources].filter(([path, hash]) => now.get(path)?.hash !== hash).map(([path]) => path),
  ...hashesWhere(now, (path, { hash }) => !sources.has(path) && outputs.get(path) !== hash).keys()
]

export const isWithin = (path: string, scope: ReadonlyArray<string>) =>
  scope.some((place) => place === "." || path === place || path.startsWith(`${place}/`))
