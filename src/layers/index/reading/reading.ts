// From a source's content to its facts, and from there to the state that the index keeps.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Files } from "../../../services/Files.ts"
import { decodeText } from "../../../services/domain/decode.ts"
import { sha256 } from "../../../services/domain/hash.ts"
import { limits, tooManyItems } from "../../../services/domain/limits.ts"
import { findCredentials, type Finding, gravest, withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { type Diagnostic, type Facts, noFacts, type Place } from "../../../services/domain/sources/facts.ts"
import type { Source } from "../../../services/domain/sources/manifest.ts"
import { type FactKind, isAuthority, type SourceState } from "../../../services/domain/sources/projection.ts"
import { isPattern } from "../../../services/domain/sources/source-paths.ts"
import { faultInFile, unapprovedIn } from "../../../services/screening.ts"
import type { Adapter, SourceText } from "../../formats/adapter.ts"
import { loadAdapter } from "../../formats/adapters.ts"
import { conflictMarker } from "../../formats/conflict-marker.ts"
import { isOverItemLimit } from "../../formats/item-count.ts"
import { joinFacts, withLinksResolved, withoutRepeats } from "./joining.ts"
import { type Content, isOneFile } from "./source-files.ts"
import type { SourceMember } from "./source-members.ts"
import { withheld } from "./withholding.ts"

/** A fact without its place, so that moving it is no change. Keeping it between uses would double a reading's memory. */
const jsonOf = (fact: { readonly place: Place }) => JSON.stringify({ ...fact, place: undefined })

export const bodyOf = (fact: { readonly place: Place }) => {
  const body = jsonOf(fact)
  return { body, hash: sha256(body) }
}

const inFile = ({ path: file, archived }: SourceMember, facts: Facts): Facts => {
  const placed = <Fact extends { readonly place: Place }>(fact: Fact) => ({ ...fact, place: { ...fact.place, file } })
  return {
    ...facts,
    work: facts.work.map((work) => placed(archived ? { ...work, archived } : work)),
    plans: facts.plans.map(placed),
    decisions: facts.decisions.map(placed),
    warnings: archived ? [] : facts.warnings.map((warning) => ({ ...warning, file }))
  }
}

/** Escapes and markup can hide a credential in the text that the facts then spell out. */
const spelledOut = (facts: Facts) =>
  Arr.chunksOf([...Object.values(byKind(facts)).flat(), ...facts.warnings], 2000).flatMap((batch) =>
    findCredentials(batch.map((fact) => ("place" in fact ? jsonOf(fact) : JSON.stringify(fact))).join("\n")).map(
      (finding): Finding => {
        const fact = batch[finding.line - 1]
        return { ...finding, line: (fact && "place" in fact ? fact.place.start_line : fact?.line) ?? 1, column: 1 }
      }
    )
  )

type Aids = Pick<SourceText, "cached" | "remembered" | "settings">

const parseFile = Effect.fnUntraced(
  function* (adapter: Adapter, source: Source, file: Content["files"][number], aids: Aids) {
    const { domain } = source
    const { path, bytes, keyPrefix } = file
    const text = yield* Either.mapLeft(decodeText(path, bytes), ({ fault }) => fault)
    if (domain === "ledger" && isOverItemLimit(path, text)) return yield* Effect.fail(tooManyItems)
    // Work cannot go on under rules or goals of which a part is missing.
    const isIndivisible = domain !== "ledger" && isAuthority(source)
    const written = yield* unapprovedIn(path, bytes, text)
    const finding = gravest(written)
    if (finding && isIndivisible) return yield* Effect.fail(faultInFile(path, finding))

    const options = keyPrefix === undefined ? source.options : { ...source.options, key_prefix: keyPrefix }
    const conflict = conflictMarker(path, text, domain === "ledger")
    if (conflict) return yield* Effect.fail(conflict)
    // Cached pieces keep their text, and a fault may quote it.
    const cached = finding ? undefined : aids.cached
    const read = yield* Either.mapLeft(adapter({ ...aids, cached, path, text, domain, options }), (fault) =>
      finding ? faultInFile(path, finding) : fault
    )
    const screened = finding ? withheld(read, path, written) : read
    const hidden = spelledOut(screened)
    if (hidden[0] && isIndivisible) return yield* Effect.fail(faultInFile(path, hidden[0]))
    const facts = hidden[0] ? withheld(screened, path, hidden) : screened
    return path === source.path ? facts : inFile(file, facts)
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

const matchesNothing: Diagnostic = {
  rule: "pattern_unmatched",
  message: "No file matches this pattern.",
  repair: "If some should, correct its entry in .awr/project.toml."
}

export const parseSource = (
  source: Source,
  content: Content,
  aids: Omit<Aids, "settings"> = {}
): Effect.Effect<Facts, Diagnostic, Files> =>
  Effect.gen(function* () {
    if (content.files.length === 0 && isPattern(source.path)) return { ...noFacts, warnings: [matchesNothing] }
    const adapter = yield* Effect.promise(loadAdapter[source.adapter])
    const settings = content.settings && new TextDecoder().decode(content.settings)
    const parts = yield* Effect.forEach(content.files, (file) =>
      parseFile(adapter, source, file, { ...aids, settings })
    )
    const facts = withoutRepeats(joinFacts(parts))
    return isOneFile(source, content) ? facts : withLinksResolved(facts)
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
