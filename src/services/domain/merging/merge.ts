// The three-way merge of one ledger file, item by item. It knows a format only through that format's reader.
import * as Either from "effect/Either"
import { identity } from "effect/Function"
import * as Option from "effect/Option"
import { withholdCredentials } from "../secrets/screen.ts"
import { type Facts, noFacts } from "../sources/facts.ts"
import { clip } from "../text/wording.ts"
import { compose, type Line, type Plan } from "./compose.ts"
import { mergeValue, stampIn, withLaterStamp } from "./lines.ts"
import { type Conflict, describeConflict, type Marked, markDifferences } from "./markers.ts"
import { nextKey, renumber } from "./renumber.ts"
import { type Expectation, expectationOf, valuesOf } from "./values.ts"
import {
  type Item,
  mapThree,
  type Reader,
  recordsOf,
  type Side,
  textOf,
  type Three,
  tieToBase,
  type Version,
  versionOf
} from "./versions.ts"

export interface MergeRequest {
  readonly read: Reader
  /** `base` is empty where both sides made the file. */
  readonly texts: Three<string>
  /** A number before a title may be just its place in a list. */
  readonly numbersMove: boolean
  readonly mayRenumber: (key: string) => boolean
  readonly labels: Marked["labels"]
}

export interface Merged {
  /** With LF line ends and no BOM, as the texts must have. */
  readonly text: string
  /** What stands between markers in it. */
  readonly conflicts: ReadonlyArray<Conflict>
  readonly renumbered: ReadonlyArray<{ readonly from: string; readonly to: string }>
}

const withoutCommas = (lines: ReadonlyArray<string>) => lines.map((line) => line.replace(/,$/, ""))

const withCommas = (lines: ReadonlyArray<string>) => {
  let isLast = true
  const backwards = [...lines].reverse().map((line) => {
    if (line.trim() === "") return line
    const needsNone = isLast || /[[{:]$/.test(line)
    isLast = /^\s*[\]}]/.test(line)
    return needsNone ? line : `${line},`
  })
  return backwards.reverse()
}

/** In JSON a comma belongs between two records, so the commas are taken out for the merge and worked out anew. */
const hasJsonCommas = (text: string) =>
  text === "" || (/^\s*[[{]/.test(text) && withCommas(withoutCommas(text.split("\n"))).join("\n") === text)

const repeatsIn = ({ warnings }: Facts) => warnings.filter(({ rule }) => rule === "duplicate_key").length

const titleOf = ({ items }: Plan) =>
  clip(withholdCredentials((items.base ?? items.ours ?? items.theirs)?.fact.title ?? ""), 60)

/** A summary quotes its item's stamp with a label, which in a table's row stands only in the header. */
const settleStamp = (items: Three<Item | undefined>) => {
  const summaries = withLaterStamp(mapThree(items, (item) => item?.fact.summary ?? undefined))
  for (const name of ["base", "ours", "theirs"] as const) {
    const [item, summary] = [items[name], summaries[name]]
    const [own, later, row] = [stampIn(item?.fact.summary), stampIn(summary), item?.parts[0]]
    if (!item || !row || !own || !later || own === later) continue
    item.fact = { ...item.fact, summary }
    if (row.text.split(own).length === 2) item.parts[0] = { ...row, text: row.text.replace(own, later) }
  }
}

const plansOf = (versions: Three<Version>) => {
  const byId = mapThree(versions, ({ items }) => new Map(items.map((item) => [item.id, item])))
  for (const id of byId.ours.keys()) settleStamp(mapThree(byId, (known) => known.get(id)))
  const values = mapThree(versions, ({ items }) => {
    const ids = new Map(items.map(({ id, fact }) => [fact.external_key, id]))
    return new Map(items.map(({ id, fact }) => [id, valuesOf(fact, (key) => ids.get(key) ?? key)]))
  })
  const plans = new Map<string, Plan & Expectation & { readonly isContested: boolean }>()
  for (const id of new Set([...byId.ours.keys(), ...byId.theirs.keys()])) {
    const items = mapThree(byId, (known) => known.get(id))
    const { base, ours, theirs } = items
    const said = mapThree(values, (known) => known.get(id))
    const { disputed, misread } = expectationOf(said)
    const isContested = Option.isNone(mergeValue(mapThree(items, (item) => item && [textOf(item), item.fact.section])))
    const isRemoved = !(ours && theirs) && isContested
    const isClash = !base && disputed.includes("title")
    const isDoubtful = isContested && (ours?.isGuess || theirs?.isGuess)
    const whole = isRemoved ? "removal" : isClash ? "ID" : isDoubtful ? "title" : undefined
    const unit = whole ? "item" : disputed.length > 0 ? "line" : "word"
    const named = whole === undefined || disputed.includes(whole) ? disputed : [whole, ...(isClash ? [] : disputed)]
    plans.set(id, { items, unit, disputed: named, misread, isContested: isContested || disputed.length > 0 })
  }
  return plans
}

/** A left value says why the versions cannot be merged by items. */
export const mergeLedger = (request: MergeRequest): Either.Either<Merged, string> =>
  Either.gen(function* () {
    const { texts } = request
    const readings = new Map<string, ReturnType<Reader>>()
    const read: Reader = (text) => {
      const reading = readings.get(text) ?? request.read(text)
      readings.set(text, reading)
      return reading
    }
    const isJson = Object.values(texts).every(hasJsonCommas)
    const readVersion = (name: keyof typeof texts, text: string, base?: Version) =>
      Either.gen(function* () {
        const facts = yield* Either.mapLeft(
          text === "" ? Either.right(noFacts) : read(text),
          ({ rule }) => `the version "${name}" cannot be read (${rule})`
        )
        const [lines, records] = [text.split("\n"), recordsOf(facts)]
        const version = versionOf(isJson ? withoutCommas(lines) : lines, records)
        if (version.items.length < records.length) return yield* Either.left("several items share one line")
        if (base) tieToBase(base, version, request.numbersMove)
        else for (const item of version.items) item.id = `old ${item.fact.external_key}`
        return { ...version, facts }
      })
    const base = yield* readVersion("base", texts.base)
    const ours = yield* readVersion("ours", texts.ours, base)
    let theirText = texts.theirs
    let theirs = yield* readVersion("theirs", theirText, base)

    const renumbered: Array<Merged["renumbered"][number]> = []
    const ourTitles = new Map(ours.items.map(({ id, fact }) => [id, fact.title]))
    for (let at = 0; at < theirs.items.length; at++) {
      const { id = "", fact } = theirs.items[at] ?? {}
      if (!fact || !id.startsWith("new ") || (ourTitles.get(id) ?? fact.title) === fact.title) continue
      const from = fact.external_key
      const taken = [base, ours, theirs].flatMap(({ facts }) => facts.work.map((work) => work.external_key))
      const to = taken.includes(from) && request.mayRenumber(from) ? nextKey(from, taken) : undefined
      const text = to && renumber(read, theirText, texts.base, from, to)
      if (!to || !text) continue
      renumbered.push({ from, to })
      theirText = text
      theirs = yield* readVersion("theirs", text, base)
    }

    const versions = { base, ours, theirs }
    const plans = plansOf(versions)
    const isInWhole = (item: Item | undefined): boolean =>
      item !== undefined && (plans.get(item.id)?.unit === "item" || isInWhole(item.within))

    /** The text for one side, and the items in it that do not read as the merge of their facts. */
    const attempt = (side: Side) => {
      const composed = compose(versions, plans, side)
      const texts = (isJson ? withCommas : identity)(composed.map(({ text }) => text))
      const lines = composed.map((line, at) => ({ ...line, text: texts[at] ?? "" }))
      const facts = Either.getOrUndefined(read(texts.join("\n")))
      const records = recordsOf(facts ?? noFacts).map((fact) => [lines[fact.place.start_line - 1], fact] as const)
      const found = new Map(records.map(([line, fact]) => [line?.isFirst ? line.owner : undefined, fact]))
      const ids = new Map([...found].map(([id, fact]) => [fact.external_key, id]))
      const wrong = [...plans].flatMap(([id, plan]) => {
        const { base, ours, theirs } = plan.items
        if (isInWhole(ours) || isInWhole(theirs) || (base && !(ours && theirs))) return []
        const fact = found.get(id)
        const values = fact
          ? plan.misread(
              valuesOf(fact, (key) => ids.get(key) ?? key),
              side
            )
          : ["text"]
        return values.length > 0 ? [{ id, plan, values }] : []
      })
      const isSound =
        facts && !found.has(undefined) && repeatsIn(facts) <= repeatsIn(ours.facts) + repeatsIn(theirs.facts)
      return { lines, wrong, isSound }
    }

    for (;;) {
      const [first, second] = [attempt("ours"), attempt("theirs")]
      const wrong = [...first.wrong, ...second.wrong]
      if (wrong.length === 0 && first.isSound && second.isSound) {
        const conflictsIn = (lines: ReadonlyArray<Line>) => {
          const owners = [...new Set(lines.map(({ owner }) => owner))].flatMap((id) => plans.get(id ?? "") ?? [])
          const disputed = owners.filter((plan) => plan.disputed.length > 0)
          if (disputed.length > 0) return disputed.map((plan) => ({ item: titleOf(plan), values: plan.disputed }))
          const plan = owners.find(({ isContested }) => isContested)
          return [{ item: plan ? titleOf(plan) : null, values: ["text"] }]
        }
        const sides = { ours: first.lines, theirs: second.lines }
        const { lines, conflicts } = markDifferences(sides, request.labels, conflictsIn)
        return { text: lines.join("\n"), conflicts, renumbered }
      }
      // What came out wrong is not mixed again: each side's version of it is left for a person.
      const mixed = wrong.filter(({ plan }) => plan.isContested)
      const [some] = wrong
      if (mixed.length === 0) {
        const what = some && describeConflict({ item: titleOf(some.plan), values: some.values })
        const isSound = first.isSound && second.isSound
        return yield* Either.left(
          isSound ? `the ${what} would come out wrong` : "the result would be faulty or repeat an ID"
        )
      }
      for (const { id, plan, values } of mixed)
        plans.set(id, { ...plan, unit: "item", disputed: plan.disputed.length > 0 ? plan.disputed : values })
    }
  })
