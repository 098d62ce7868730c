// What a ledger's items already do, so that a write looks like its author's.
import type { WorkStatus } from "../../../../services/domain/sources/facts.ts"
import { escapeRegExp } from "../../../../services/domain/text/wording.ts"
import type { Field } from "../fields.ts"
import { itemsOf, type YamlItem } from "../items.ts"
import type { Ledger } from "../lists.ts"
import { faultAt, type Node, take } from "../syntax/tree.ts"
import { statusEntries } from "../work.ts"
import { writtenEntries } from "./editor.ts"
import type { Manner } from "./render.ts"

const enoughVotes = 9
/** Read as a state, yet each says more than the state does. */
const narrowerWords = new RegExp(
  "review|test|qa|verif|merge|ship|releas|land|fix|part|most|reopen|schedul|triage|someday|icebox|defer|postpon|pause|" +
    "duplicate|reject|supersed|obsolete|skip|scope|审|验|测试|部分|基本|发布|上线|合并|修复|暂",
  "i"
)

const lettersOf = (word: string) => word.toLowerCase().replace(/[ _-]/g, "")

const wordInUse = (ledger: Ledger, status: WorkStatus, bare: boolean) => {
  const judge = (word: string) => {
    if (!/^(\p{L}+([ _-]\p{L}+){0,2}|\p{Extended_Pictographic}\ufe0f?)$/u.test(word)) return false
    const [first = word, ...rest] = word.split(" ")
    const decorated = rest.length > 0 && ledger.statusOf(first) === status
    return ledger.statusOf(word) === status && !decorated && !narrowerWords.test(word)
  }
  const verdicts = new Map<string, boolean>()
  const isPlainWord = (word: string) => verdicts.get(word) ?? verdicts.set(word, judge(word)).get(word)
  const names = bare ? "" : ledger.namesOf("status").map(escapeRegExp).join("|")
  const stated = new RegExp(`(?:${names})["']?:[ \\t]+["']?([^\\r\\n"'#,}]{1,40})`, "g")
  const mayUseOne = (text: string) => [...text.matchAll(stated)].some(([, word = ""]) => isPlainWord(word.trim()))

  const votes: Array<string> = []
  for (const item of itemsOf(ledger, { wanted: mayUseOne })) {
    const node = statusEntries(ledger, item)[0]?.value
    if (node?.kind === "scalar" && node.text !== null && isPlainWord(node.text)) votes.push(node.text)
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

const mannerOf = ({ document: { text, root } }: Ledger, model: Node, others: ReadonlyArray<Node>): Manner => {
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
export const habitsOf = (ledger: Ledger, model: YamlItem | undefined, target: Node) => {
  const others = take(itemsOf(ledger), 20).map((item) => item.entry.value)
  const records = model ? [model.entry.value, ...others] : others
  const example = (field: Field) => records.flatMap((record) => ledger.find(record, field))[0]
  const words = new Map<WorkStatus, string>()

  const nameOf = (field: Field) => {
    const name = example(field)?.key ?? ledger.namesOf(field)[0]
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

  const manner = mannerOf(ledger, model?.entry.value ?? ledger.document.root, others)
  return { records, example, nameOf, statusWord, asWritten, manner }
}
