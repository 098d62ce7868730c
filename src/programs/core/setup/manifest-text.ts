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
  // So does a first [verify] table.
  const { verify, ...rest } = manifest
  const isNewTable = verify !== undefined && !("verify" in before)
  const [kept, added] = [
    { ...(isNewTable ? rest : manifest), sources: manifest.sources.slice(0, count) },
    manifest.sources.slice(count)
  ]
  const patched = hashOf(kept) === hashOf(before) ? written : patch(written, kept)
  if (added.length === 0 && !isNewTable) return patched
  const entries = `${patched.endsWith("\n") ? "" : "\n"}\n${stringify({ ...(added.length > 0 && { sources: added }), ...(isNewTable && { verify }) }).trimEnd()}\n`
  return patched + (written.includes("\r\n") ? entries.replaceAll("\n", "\r\n") : entries)
})

/** Nothing if the text cannot be edited. */
export const editedManifest = (written: string | undefined, manifest: Manifest) =>
  written === undefined ? stringify(manifest) : Option.getOrUndefined(edit(written, manifest))
