// Drives a format's patcher on files held in memory, and states the properties that every one must have.
import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import * as Struct from "effect/Struct"
import { expect } from "vitest"
import type { Adapter } from "../../src/layers/formats/adapter.ts"
import type { Patcher } from "../../src/layers/formats/patcher.ts"
import type { LedgerEdit, NewWork, WorkChanges } from "../../src/services/domain/planning/ledger-edit.ts"
import type { WorkFact } from "../../src/services/domain/sources/facts.ts"

/** Texts by path. */
export type Texts = Readonly<Record<string, string>>

export const now = Date.UTC(2026, 0, 2, 3, 4)

export const ledgerOf = (read: Adapter, patcher: Patcher, path: string, settings?: string) => {
  const sources = (texts: Texts) =>
    Object.entries(texts).map(([path, text]) => ({ path, text, domain: "ledger" as const, options: {}, settings }))
  const patch = (texts: Texts, edit: LedgerEdit) =>
    Either.match(patcher({ path, files: sources(texts), options: {}, settings, now }, edit), {
      onLeft: ({ rule }) => ({ refused: rule, texts, keys: [], unheld: [] }),
      onRight: ({ files, keys, unheld = [] }) => {
        const changed: Texts = Object.fromEntries(files.map(({ path, text }) => [path, text]))
        return { refused: undefined, texts: { ...texts, ...changed }, keys, unheld }
      }
    })
  return {
    work: (texts: Texts) => sources(texts).flatMap((source) => Either.getOrThrow(read(source)).work),
    update: (texts: Texts, key: string, changes: WorkChanges) => patch(texts, { _tag: "Update", key, changes }),
    append: (texts: Texts, ...items: Array<NewWork>) => patch(texts, { _tag: "Append", items })
  }
}

export const planned = (key: string, title: string, fields: WorkChanges = {}): NewWork => ({
  key,
  fields: { title, status: "planned", goals: [], depends_on: [], ...fields }
})

const oddText = fc
  .array(
    fc.constantFrom("a", "|", "]", "[x]", "<!--", "-->", '"', "'", ": ", " #", "\n", "\t", "任务", "\\", "*", "$&"),
    { maxLength: 6 }
  )
  .map((parts) => `Do ${parts.join("")} it`)

const saving = fc.record({ eol: fc.constantFrom("\n", "\r\n"), isTerminated: fc.boolean() })

const oneLine = (text: string) => text.replace(/\s+/g, " ")

/**
 * A write changes one value, undoing it gives the bytes back, and an append leaves the rest alone.
 * In each sample the first item is planned, and its title has quotes if it is YAML.
 */
export const checkRoundTrips = (ledger: ReturnType<typeof ledgerOf>, samples: ReadonlyArray<Texts>, numRuns = 30) => {
  const factsOf = (work: ReadonlyArray<WorkFact>) => work.map((fact) => Struct.omit(fact, "place"))
  const property = fc.property(fc.constantFrom(...samples), saving, oddText, (sample, { eol, isTerminated }, title) => {
    const save = (text: string) => (isTerminated ? text : text.trimEnd()).replaceAll("\n", eol)
    const texts = Object.fromEntries(Object.entries(sample).map(([path, text]) => [path, save(text)]))
    const [item, ...others] = factsOf(ledger.work(texts))
    if (!item) throw new Error("The sample has no work.")

    for (const field of ["status", "title"] as const) {
      const written = ledger.update(texts, item.external_key, field === "status" ? { status: "completed" } : { title })
      expect(written).toMatchObject({ refused: undefined, unheld: [] })
      const [changed = item, ...rest] = factsOf(ledger.work(written.texts))
      expect(oneLine(changed[field])).toBe(field === "status" ? "completed" : oneLine(title))
      const following = [field, "raw_status", "summary", "external_key", "tags"] as const
      expect([Struct.omit(changed, ...following), ...rest]).toEqual([Struct.omit(item, ...following), ...others])
      expect(ledger.update(written.texts, changed.external_key, { [field]: item[field] }).texts).toEqual(texts)
    }

    const added = ledger.append(texts, planned("N-9", title, { acceptance: [title] }))
    expect(added.refused).toBeUndefined()
    const work = factsOf(ledger.work(added.texts))
    const made = work.find(({ external_key }) => external_key === added.keys[0])
    expect([made?.title ?? "", ...(made?.acceptance ?? [])].map(oneLine)).toEqual([title, title].map(oneLine))
    expect(work.filter((fact) => fact !== made)).toEqual([item, ...others])
    for (const text of Object.values(added.texts)) expect(text).not.toMatch(eol === "\n" ? /\r/ : /(?<!\r)\n/)
  })
  fc.assert(property, { seed: 17, numRuns })
}
