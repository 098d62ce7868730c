import * as Either from "effect/Either"
import { relative, resolve, sep } from "node:path"
import { fileURLToPath } from "node:url"
import { parse, TomlError } from "smol-toml"
import { messageOf } from "../../services/domain/causes.ts"
import { decodeInput, describeMismatch, type Mismatch } from "../../services/domain/decode.ts"
import { SourceFault } from "../../services/domain/errors.ts"
import { derivedId } from "../../services/domain/hash.ts"
import { findSecrets, gravest, secretFault } from "../../services/domain/secrets/screen.ts"
import type { Diagnostic } from "../../services/domain/sources/facts.ts"
import { Manifest, manifestPath, type Project, type SourceEntry } from "../../services/domain/sources/manifest.ts"
import { conflictMarker } from "../formats/conflict-marker.ts"

/** The parser keeps no positions, so this finds the key's line after the header of its table. */
const lineOf = (text: string, { path }: Mismatch) => {
  const lines = text.split("\n")
  const [table, position] = path
  const headers = lines.flatMap((line, at) => (line.replace(/[[\]\s]|#.*/g, "") === table ? [at] : []))
  const start = headers[typeof position === "number" ? position : 0] ?? 0
  const key = String(path.at(-1))
  const found = lines.findIndex((line, at) => at >= start && line.split(/[\s"'{},.[\]=]+/).includes(key))
  return (found === -1 ? start : found) + 1
}

const syntaxFault = (cause: unknown): Diagnostic => ({
  rule: "toml_syntax",
  message: `${messageOf(cause).split("\n")[0]}.`,
  repair: 'Correct the TOML. Text goes in straight double quotes, with forward slashes: path = "docs/tasks.md"',
  ...(cause instanceof TomlError && { line: cause.line, column: cause.column })
})

const parseToml = (path: string, text: string) => {
  const finding = gravest(findSecrets(text))
  if (finding) return Either.left(secretFault(finding))
  return Either.try({ try: () => parse(text), catch: (cause) => conflictMarker(path, text) ?? syntaxFault(cause) })
}

export const decodeManifest = (path: string, text: string) =>
  parseToml(path, text).pipe(
    Either.flatMap((toml) =>
      Either.mapLeft(decodeInput(Manifest, toml), (mismatch): Diagnostic => ({
        rule: "manifest_invalid",
        message: `${describeMismatch(mismatch)}.`,
        repair: "Correct that entry of the manifest.",
        pointer: `/${mismatch.path.map(String).join("/")}`,
        line: lineOf(text, mismatch)
      }))
    ),
    Either.mapLeft((fault) => new SourceFault({ path, fault }))
  )

const manifestFault = (message: string, repair: string) =>
  new SourceFault({ path: manifestPath, fault: { rule: "manifest_invalid", message, repair } })

const pathOf = (root: string, { path, locator = "" }: SourceEntry) =>
  Either.try({
    try: () => {
      const written = path ?? (locator.startsWith("file:") ? fileURLToPath(locator) : locator.replace("project://", ""))
      return relative(root, resolve(root, written.replaceAll("\\", "/"))).replaceAll(sep, "/") || "."
    },
    catch: () => manifestFault(`${locator} is not a local file.`, "Give a path from the project's root instead.")
  })

export const projectOf = (
  root: string,
  { project, sources, team, verify }: Manifest
): Either.Either<Project, SourceFault> =>
  Either.gen(function* () {
    const key = project.external_key ?? project.name
    const located = yield* Either.all(
      sources.map((entry) =>
        Either.map(pathOf(root, entry), (path) => {
          const { domain, role, adapter, write, options = {} } = entry
          return {
            id: derivedId("source", domain, path),
            domain,
            role,
            adapter,
            path,
            options,
            ...(write !== undefined && { write })
          }
        })
      )
    )
    const twice = located.find(({ id }, at) => located.findIndex((other) => other.id === id) !== at)
    if (twice) {
      return yield* Either.left(manifestFault(`${twice.path} is listed twice as ${twice.domain}.`, "Remove one entry."))
    }
    return {
      id: derivedId("project", key),
      key,
      name: project.name,
      profile: project.context_profile ?? "standard",
      authorizedRoots: project.authorized_roots ?? [],
      ...(team?.require_server && { requiresServer: true }),
      ...(project.passed_over && { passedOver: project.passed_over }),
      ...(verify && { verify }),
      sources: located
    }
  })
