// From a source's content to its facts, and from there to the state that the index keeps.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { withBacklogLinks } from "../../services/domain/backlog-ids.ts"
import { decodeText } from "../../services/domain/decode.ts"
import type { Diagnostic, Facts, Place } from "../../services/domain/facts.ts"
import { sha256 } from "../../services/domain/hash.ts"
import { limits, tooManyItems } from "../../services/domain/limits.ts"
import { adapterTraits, type Source } from "../../services/domain/manifest.ts"
import { type FactKind, isAuthority, type SourceState } from "../../services/domain/projection.ts"
import {
  describeFinding,
  findCredentials,
  type Finding,
  gravest,
  withholdCredentials
} from "../../services/domain/secrets/screen.ts"
import type { Files } from "../../services/Files.ts"
import { faultInFile, unapprovedIn } from "../../services/screening.ts"
import type { Adapter, PieceCache } from "../sources/adapter.ts"
import { loadAdapter } from "../sources/adapters.ts"
import { conflictMarker } from "../sources/conflict-marker.ts"
import { isOverItemLimit } from "../sources/item-count.ts"
import type { Content } from "./source-files.ts"

const bodies = new WeakMap<object, string>()

/** A fact without its place, so that moving it is no change. Screening and storing both need it, and share it. */
const jsonOf = (fact: { readonly place: Place }) => {
  const body = bodies.get(fact) ?? JSON.stringify({ ...fact, place: undefined })
  bodies.set(fact, body)
  return body
}

export const bodyOf = (fact: { readonly place: Place }) => ({ body: jsonOf(fact), hash: sha256(jsonOf(fact)) })

const joinFacts = (parts: ReadonlyArray<Facts>): Facts => ({
  work: parts.flatMap(({ work }) => work),
  goals: parts.flatMap(({ goals }) => goals),
  plans: parts.flatMap(({ plans }) => plans),
  rules: parts.flatMap(({ rules }) => rules),
  decisions: parts.flatMap(({ decisions }) => decisions),
  warnings: parts.flatMap(({ warnings }) => warnings)
})

const inFile = (file: string, facts: Facts): Facts => {
  const placed = <Fact extends { readonly place: Place }>(fact: Fact) => ({ ...fact, place: { ...fact.place, file } })
  return {
    ...facts,
    work: facts.work.map(placed),
    decisions: facts.decisions.map(placed),
    warnings: facts.warnings.map((warning) => ({ ...warning, file }))
  }
}

/** Drops each section or decision that a finding lies in, and says so. */
const withheld = (facts: Facts, path: string, findings: ReadonlyArray<Finding>): Facts => {
  const isClean = ({ place }: { readonly place: Place }) =>
    !findings.some(({ line }) => line >= place.start_line && line <= place.end_line)
  const warnings = findings.map((finding) => ({
    ...faultInFile(path, finding),
    message: `A section is withheld: this line holds ${describeFinding(finding)}.`
  }))
  return { ...facts, goals: facts.goals.filter(isClean), plans: facts.plans.filter(isClean), decisions: [], warnings }
}

/** Escapes and markup can hide a credential in the text that the facts then spell out. */
const spelledOut = (path: string, facts: Facts) => {
  const all = Object.values(byKind(facts)).flat()
  for (const batch of Arr.chunksOf([...all, ...facts.warnings], 2000)) {
    const [finding] = findCredentials(
      batch.map((fact) => ("place" in fact ? jsonOf(fact) : JSON.stringify(fact))).join("\n")
    )
    const fact = finding && batch[finding.line - 1]
    if (fact)
      return faultInFile(path, {
        ...finding,
        line: "place" in fact ? fact.place.start_line : (fact.line ?? 1),
        column: 1
      })
  }
  return undefined
}

const parseFile = Effect.fnUntraced(
  function* (adapter: Adapter, source: Source, { path, bytes }: Content["files"][number], cached?: PieceCache) {
    const { domain, options } = source
    const text = yield* Either.mapLeft(decodeText(path, bytes), ({ fault }) => fault)
    if (domain === "ledger" && isOverItemLimit(path, text)) return yield* Effect.fail(tooManyItems)
    const findings = yield* unapprovedIn(path, bytes, text)
    const finding = gravest(findings)
    if (finding && (finding.category === "credential" || isAuthority(source)))
      return yield* Effect.fail(faultInFile(path, finding))

    const conflict = conflictMarker(path, text)
    const read = yield* conflict ? Either.left(conflict) : adapter({ path, text, domain, options, cached })
    const facts = finding ? withheld(read, path, findings) : read
    const hidden = spelledOut(path, facts)
    if (hidden) return yield* Effect.fail(hidden)
    return adapterTraits[source.adapter].folder ? inFile(path, facts) : facts
  },
  (parsing, _adapter, _source, { path }) =>
    Effect.mapError(parsing, (fault): Diagnostic => ({
      ...fault,
      message: withholdCredentials(fault.message),
      repair: withholdCredentials(fault.repair),
      file: path
    }))
)

export const byKind = (facts: Facts) =>
  ({
    work: facts.work,
    goal: facts.goals,
    plan: facts.plans,
    rule: facts.rules,
    decision: facts.decisions
  }) satisfies Record<FactKind, unknown>

const repeatedKey = (facts: Facts): Diagnostic | undefined => {
  for (const list of Object.values(byKind(facts))) {
    const seen = new Map<string, Place>()
    for (const { external_key, place } of list) {
      const first = seen.get(external_key)
      if (first) {
        return {
          rule: "duplicate_key",
          message: `The key ${external_key} is already used at ${first.file ? `${first.file}:` : "line "}${first.start_line}.`,
          repair: "Give one of the two another ID.",
          file: place.file,
          line: place.start_line
        }
      }
      seen.set(external_key, place)
    }
  }
  return undefined
}

export const parseSource = (
  source: Source,
  content: Content,
  cached?: PieceCache
): Effect.Effect<Facts, Diagnostic, Files> =>
  Effect.gen(function* () {
    const adapter = yield* Effect.promise(loadAdapter[source.adapter])
    const facts = joinFacts(yield* Effect.forEach(content.files, (file) => parseFile(adapter, source, file, cached)))
    const repeated = repeatedKey(facts)
    if (repeated) return yield* Effect.fail(repeated)
    return source.adapter === "backlog-md-v1" ? withBacklogLinks(facts) : facts
  })

export const readState = (before: SourceState, content: Content, facts: Facts): SourceState => ({
  ...before,
  freshness: "fresh",
  fingerprint: content.fingerprint,
  counts: Object.fromEntries(
    Object.entries(byKind(facts)).flatMap(([kind, { length }]) => (length > 0 ? [[kind, length]] : []))
  ),
  fault: null,
  warnings: facts.warnings.slice(0, limits.sample),
  warning_total: facts.warnings.length
})
