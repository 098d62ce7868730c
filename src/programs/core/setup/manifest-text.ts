// A manifest as TOML. An existing text changes only in the values that differ.
import { patch } from "@decimalturn/toml-patch"
import * as Option from "effect/Option"
import { parse, stringify } from "smol-toml"
import { hashOf } from "../../../services/domain/hash.ts"
import type { Manifest } from "../../../services/domain/sources/manifest.ts"

const edit = Option.liftThrowable((written: string, manifest: Manifest) => {
  const before = parse(written)
  // New sources go at the end, laid out as `init` writes them.
  const count =
    /^[ \t]*\[\[\s*sources\s*\]\]/m.test(written) && Array.isArray(before["sources"])
      ? before["sources"].length
      : Infinity
  const [kept, added] = [{ ...manifest, sources: manifest.sources.slice(0, count) }, manifest.sources.slice(count)]
  const patched = hashOf(kept) === hashOf(before) ? written : patch(written, kept)
  if (added.length === 0) return patched
  const entries = `${patched.endsWith("\n") ? "" : "\n"}\n${stringify({ sources: added }).trimEnd()}\n`
  return patched + (written.includes("\r\n") ? entries.replaceAll("\n", "\r\n") : entries)
})

/** Nothing if the text cannot be edited. */
export const editedManifest = (written: string | undefined, manifest: Manifest) =>
  written === undefined ? stringify(manifest) : Option.getOrUndefined(edit(written, manifest))
