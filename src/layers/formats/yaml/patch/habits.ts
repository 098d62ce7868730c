// What a ledger's items already do, so that a write looks like its author's.
import type { WorkStatus } from "../../../../services/domain/sources/facts.ts"
import { escapeRegExp } from "../../../../services/domain/text/wording.ts"
import { isPlainWordFor } from "../../status-spelling.ts"
import { type Field, statusLabelOf } from "../fields.ts"
import { itemsOf, type YamlItem } from "../items.ts"
import type { Ledger } from "../lists.ts"
import { faultAt, type Node, take } from "../syntax/tree.ts"
import { statusEntries } from "../work.ts"
import { marginAt, writtenEntries } from "./editor.ts"
import { titleProseOf } from "./naming.ts"
import type { PatchedLedger } from "./patched-ledger.ts"
import type { Manner } from "./render.ts"

const enoughVotes = 9

const lettersOf = (word: string) => word.toLowerCase().replace(/[ _-]/g, "")

const wordInUse = (ledger: Ledger, status: WorkStatus, bare: boolean) => {
  const judge = (word: string) => isPlainWordFor(status, word, ledger.statusOf)
  const verdicts = new Map<string, boolean>()
  const isPlainWord = (word: string) => verdicts.get(word) ?? verdicts.set(word, judge(word)).get(word)
  const names = bare ? "" : ledger.namesOf("status").map(escapeRegExp).join("|")
  const stated = new RegExp(`(?:${names})["']?:[ \\t]+["']?([^\\r\\n"'#,}]{1,40})`, "g")
  const mayUseOne = (text: string) => [...text.matchAll(stated)].some(([, word = ""]) => isPlainWord(word.trim()))

  const votes: Array<string> = []
  for (const item of itemsOf(ledger, { wanted: mayUseOne })) {
    const node = statusEntries(ledger, item)[0]?.value
    const label = node || !ledger.foreign ? undefined : statusLabelOf(item.entry.value)
    const word = node?.kind === "scalar" ? node.text : label?.word
    if (word && isPlainWord(word)) votes.push(word)
    if (votes.length === enoughVotes) break
  }
  const count = (word: string) => votes.filter((vote) => vote === word).length
  const ranked = votes.toSorted((a, b) => count(b) - count(a))
  return ranked.find((word) => lettersOf(word) === lettersOf(status)) ?? ranked[0]
}

const mappedWord = (ledger: Ledger, status: WorkStatus, target: Node) => {
  const mapped = Object.entries(ledger.options.status_map ?? {}).filter(([, state]) => state === status)
  const words = [...new Map(mapped.map(([word]) => [word.trim().toLowerCase(), word.trim()])).values()]
  if (words.length <= 1) return words[0]
  throw faultAt(
    target,
    "status_spelling_ambiguous",
    `status_map has several words for ${status}: ${words.join(", ")}.`,
    `Keep one word for ${status} in status_map, or edit this status by hand.`
  )
}

const isQuoted = (node: Node) => node.kind === "scalar" && (node.style === "single" || node.style === "double")

/** JSON in the layout of `model`: on one line, or a line for each field. */
export const jsonManner = (text: string, model: Node): Manner => {
  const first = writtenEntries(model)[0]?.start ?? model.start
  const isSpread = text.slice(model.start, first).includes("\n")
  const unit = isSpread ? marginAt(text, first).slice(marginAt(text, model.end - 1).length) : undefined
  return { flow: true, json: true, quotes: "double", listStep: 2, step: 2, unit }
}

export const yamlManner = (text: string, root: Node, model: Node, others: ReadonlyArray<Node>): Manner => {
  const stepTo = (kind: "list" | "map") =>
    [model, ...others, root].flatMap((owner) =>
      writtenEntries(owner).flatMap(({ value }) =>
        value.kind === kind && !value.flow && !value.aliased && owner.kind === "map" ? value.indent - owner.indent : []
      )
    )[0]
  const fields = writtenEntries(model)
  const json = model.kind === "map" && model.flow && text[fields[0]?.start ?? -1] === '"'
  const scalars = fields.flatMap(({ value }) => (value.kind === "scalar" && value.text !== null ? [value] : []))
  const quotes = json ? "double" : scalars.every(isQuoted) ? (scalars[0]?.style ?? "plain") : "plain"
  const listStep = stepTo("list") ?? 2
  return { flow: false, json, quotes, listStep, step: stepTo("map") ?? Math.max(listStep, 2) }
}

export type Habits = ReturnType<typeof habitsOf>

/** `model` is the item being changed, or the one that new items will follow. */
export const habitsOf = (ledger: PatchedLedger, model: YamlItem | undefined, target: Node) => {
  const others = take(itemsOf(ledger), 20).map((item) => item.entry.value)
  const records = model ? [model.entry.value, ...others] : others
  const example = (field: Field) => records.flatMap((record) => ledger.find(record, field))[0]
  const words = new Map<WorkStatus, string>()

  const nameOf = (field: Field) => {
    // Beside a title that is only prose, a field called "summary" would be read as the title.
    const isBesideProse =
      field === "summary" && model && titleProseOf(ledger, model) && !ledger.options.field_map?.summary
    const name = example(field)?.key ?? (isBesideProse ? "details" : ledger.namesOf(field)[0])
    if (name !== undefined) return name
    const message = `field_map gives the name "${field}" to another field.`
    throw faultAt(target, "field_unwritable", message, `Give ${field} a name of its own in field_map.`)
  }

  const statusWord = (status: WorkStatus) => {
    const word =
      words.get(status) ??
      mappedWord(ledger, status, target) ??
      wordInUse(ledger, status, model?.form === "status") ??
      status
    words.set(status, word)
    return word
  }

  /** Where a field holds bare numbers, a number stays one instead of gaining quotes. */
  const asWritten = (field: Field, text: string) => {
    const node = example(field)?.value
    const numeric = node?.kind === "scalar" && node.style === "plain" && /^\d+$/.test(node.text ?? "")
    return numeric && /^(0|[1-9]\d{0,14})$/.test(text) ? Number(text) : text
  }

  const { text, root } = ledger.document
  const sample = model?.entry.value ?? root
  const manner = ledger.isJson ? jsonManner(text, sample) : yamlManner(text, root, sample, others)

  /** Whether the field's lists give each member a line, inside their brackets. */
  const spreads = (field: Field) => {
    const lists = records.flatMap((record) => ledger.find(record, field)).map(({ value }) => value)
    const list = lists.find((node) => writtenEntries(node).length > 0)
    return manner.unit !== undefined && (!list || text.slice(list.start, list.end).includes("\n"))
  }

  return { records, spreads, example, nameOf, statusWord, asWritten, manner }
}
