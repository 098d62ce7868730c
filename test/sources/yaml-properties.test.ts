import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { expect, it } from "vitest"
import { parse, stringify } from "yaml"
import { readInPieces } from "../../src/layers/formats/yaml/ledger.ts"
import { patchInPieces } from "../../src/layers/formats/yaml/patch/patch.ts"
import { runLength } from "../support/length.ts"

const runs = { seed: 20_260_101, numRuns: runLength({ short: 30, long: 120 }) }
const sourceOf = (text: string) => ({ path: "ledger.yaml", domain: "ledger", text, options: {} }) as const
const orThrow = <A, E>(result: Either.Either<A, E>) =>
  Either.getOrThrowWith(result, (fault) => new Error(JSON.stringify(fault)))

const fragments = [
  "a",
  "two words",
  ": ",
  " #",
  "- ",
  "\n",
  "\n- id: X\n",
  "'",
  '"',
  "\\",
  ",",
  "]",
  "{",
  "文",
  "*a",
  "&a"
]
const textOf = (parts: ReadonlyArray<string>) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((chosen) => chosen.join(""))
const prose = textOf(fragments).map((text) => `x${text}x`)
const awkward = textOf([
  ...fragments,
  "null",
  "123",
  "no",
  "\t",
  "\r",
  "\0",
  "\u0085",
  "\u2028",
  "😀",
  "---",
  "|"
]).filter((text) => text.trim() !== "")
const status = fc.constantFrom("planned", "ready", "blocked", "completed")
const keys = fc.uniqueArray(fc.constantFrom("K0", "K1", "K2", "K3"), { maxLength: 3 })

const record = fc.record(
  {
    status,
    title: prose,
    custom: fc.record({ notes: fc.array(prose, { maxLength: 3 }) }),
    depends_on: keys,
    blocker: fc.option(prose),
    summary: prose,
    acceptance: fc.array(prose, { maxLength: 3 })
  },
  { requiredKeys: ["status"], noNullPrototype: true }
)
const changes = fc.record(
  {
    status,
    title: awkward,
    summary: awkward,
    next_action: awkward,
    blocker: awkward,
    acceptance: fc.array(awkward, { minLength: 1, maxLength: 3 }),
    depends_on: keys.filter((chosen) => chosen.length > 0)
  },
  { requiredKeys: [], noNullPrototype: true }
)

type Fields = Readonly<Record<string, unknown>>
const listed = (records: ReadonlyArray<Fields>) => records.map((fields, n) => ({ id: `K${n}`, ...fields }))
const layouts = [
  (records: ReadonlyArray<Fields>) => ({ goals: [{ id: "G" }], work_items: listed(records), after: 1 }),
  (records: ReadonlyArray<Fields>) => ({ work_items: Object.fromEntries(records.map((r, n) => [`K${n}`, r])) }),
  (records: ReadonlyArray<Fields>) => listed(records),
  (records: ReadonlyArray<Fields>) => ({
    one: { tickets: listed(records).slice(0, 2) },
    two: { name: "Two", tickets: listed(records).slice(2) }
  })
]

const ledger = fc
  .record({
    records: fc.array(record, { minLength: 3, maxLength: 7 }),
    layout: fc.constantFrom(...layouts),
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    collectionStyle: fc.constantFrom("any", "any", "any", "flow"),
    defaultStringType: fc.constantFrom("PLAIN", "PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE"),
    eol: fc.constantFrom("\n", "\r\n"),
    terminated: fc.boolean()
  })
  .map(({ records, layout, eol, terminated, ...style }) => {
    const written = stringify(layout(records), { ...style, defaultKeyType: "PLAIN", lineWidth: 40 })
    const commented = `# top\n${written.replace(/^ *(- +)?status: \S+$/gm, "$& # kept")}`
    return { records, layout, eol, text: (terminated ? commented : commented.trimEnd()).replaceAll("\n", eol) }
  })
  // The library's folding of long lines does not always keep the text.
  .filter(({ records, layout, text }) => JSON.stringify(parse(text)) === JSON.stringify(layout(records)))

const pieceSize = fc.constantFrom(1, 40, 150, 400)
const comments = (text: string) => text.match(/# (top|kept)/g)

it("a write changes its own fields and no line outside its item", () => {
  fc.assert(
    fc.property(ledger, changes, fc.nat(), pieceSize, ({ records, layout, text, eol }, changes, pick, size) => {
      const index = pick % records.length
      const patched = orThrow(patchInPieces(sourceOf(text), { _tag: "Update", key: `K${index}`, changes }, size))
      expect(parse(patched)).toEqual(layout(records.map((old, n) => (n === index ? { ...old, ...changes } : old))))
      expect(comments(patched)).toEqual(comments(text))
      expect(patched.endsWith("\n")).toBe(text.endsWith("\n"))
      expect(patched.replaceAll(eol, "")).not.toMatch(/[\r\n]/)

      const { start_line = 0, end_line = 0 } = orThrow(readInPieces(sourceOf(text))).work[index]?.place ?? {}
      const lines = text.split(eol)
      expect(patched.startsWith(lines.slice(0, start_line - 1).join(eol))).toBe(true)
      expect(patched.endsWith(lines.slice(end_line).join(eol))).toBe(true)
    }),
    runs
  )
})

it("an appended item follows the others and leaves them alone", () => {
  fc.assert(
    fc.property(ledger, changes, pieceSize, ({ records, layout, text }, changes, size) => {
      const fields = { status: "ready", ...changes } as const
      const items = [{ key: `K${records.length}`, fields }]
      const patched = orThrow(patchInPieces(sourceOf(text), { _tag: "Append", items }, size))
      expect(parse(patched)).toEqual(layout([...records, fields]))
      expect(comments(patched)).toEqual(comments(text))
    }),
    runs
  )
})

it("pieces read as the whole file does", () => {
  fc.assert(
    fc.property(ledger, pieceSize, ({ text }, size) => {
      expect(orThrow(readInPieces(sourceOf(text), size))).toEqual(orThrow(readInPieces(sourceOf(text), Infinity)))
    }),
    runs
  )
})

it("pieces accept and refuse the same damaged files as a whole parse", () => {
  const damage = fc.tuple(
    fc.nat(),
    fc.constantFrom('"', "[", "- ", " ", "x: |\n", "...\n", "---\n", "&a ", "*a ", "\t", "? ")
  )
  fc.assert(
    fc.property(ledger, fc.array(damage, { minLength: 1, maxLength: 2 }), pieceSize, ({ text }, damages, size) => {
      const damaged = damages.reduce((text, [pick, insert]) => {
        const places = Array.from(text.matchAll(/^ *|: /gm), (match) => match.index + match[0].length)
        const at = places[pick % places.length]
        return text.slice(0, at) + insert + text.slice(at)
      }, text)
      const outcome = (size: number) => Either.getOrNull(readInPieces(sourceOf(damaged), size))
      expect(outcome(size)).toEqual(outcome(Infinity))
    }),
    runs
  )
})

const numbered = (item: (n: number) => string) => Array.from({ length: 12 }, (_, n) => item(n)).join("")

it.each([
  ["a shared default", `d: &d {status: done}\nwork_items:\n${numbered((n) => `- <<: *d\n  id: K${n}\n`)}`],
  ["a redefined anchor", `work_items:\n${numbered((n) => `- id: K${n}\n  title: ${n % 5 ? "*t" : `&t T${n}`}\n`)}`],
  ["a list inside text", `note: |\n${numbered((n) => `  - id: K${n}\n`)}work_items: []\n`],
  ["a key repeated far apart", `work_items:\n${numbered((n) => `  K${n === 9 ? 2 : n}: done\n`)}`],
  ["a fault in an unread list", `work_items: []\nlog:\n${numbered((n) => (n === 6 ? "- [@x]\n" : "- fine\n"))}`],
  ["a fault in the last item", `work_items:\n${numbered((n) => `- id: K${n}\n`)}  title: a: b\n`]
])("pieces agree with a whole parse on %s", (_, text) => {
  expect(readInPieces(sourceOf(text), 40)).toEqual(readInPieces(sourceOf(text), Infinity))
})
