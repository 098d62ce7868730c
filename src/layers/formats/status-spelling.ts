// Which word to write for a state, going by the words that a ledger already has.
import type { WorkStatus } from "../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../services/domain/sources/manifest.ts"
import { readStatus } from "../../services/domain/sources/vocabulary.ts"

/** Read as a state, yet each says more than the state does. */
const narrowerWords = new RegExp(
  "review|test|qa|verif|merge|ship|releas|land|fix|part|most|reopen|schedul|triage|someday|icebox|defer|postpon|pause|" +
    "duplicate|reject|supersed|obsolete|skip|scope|审|验|测试|部分|基本|发布|上线|合并|修复|暂",
  "i"
)

/** Whether the word names the state and says nothing more, so that another item can borrow it. */
export const isPlainWordFor = (status: WorkStatus, word: string, statusOf: (word: string) => WorkStatus) => {
  if (!/^(\p{L}+([ _-]\p{L}+){0,2}|\p{Extended_Pictographic}\ufe0f?)$/u.test(word)) return false
  const [first = word, ...rest] = word.split(" ")
  const decorated = rest.length > 0 && statusOf(first) === status
  return statusOf(word) === status && !decorated && !narrowerWords.test(word)
}

/** Most formats do not tell planned from ready. */
export const isSameStatus = (a: WorkStatus, b: WorkStatus) =>
  a === b || [a, b].every((status) => status === "planned" || status === "ready")

/** Words that go together: a list of `open` issues has `closed` ones. */
const families = [
  ["todo", "in-progress", "blocked", "done", "cancelled"],
  ["open", "in-progress", "blocked", "closed", "cancelled"],
  ["pending", "in_progress", "blocked", "completed", "cancelled"],
  ["待办", "进行中", "阻塞", "已完成", "已取消"]
]

const inCaseOf = (model: string, word: string) => {
  if (/^\P{Ll}*\p{Lu}{2}\P{Ll}*$/u.test(model)) return word.toUpperCase()
  return /^\P{L}*\p{Lu}/u.test(model) ? word.replace(/[-_]/g, " ").replace(/\b\w/g, (it) => it.toUpperCase()) : word
}

/** `used` has a word for each item, that of the item at hand first. */
export const spellStatus = (status: WorkStatus, used: ReadonlyArray<string>, { status_map }: SourceOptions) => {
  const statusOf = (word: string) => readStatus(word, status_map)
  const counts = new Map<string, number>()
  for (const word of used) counts.set(word, (counts.get(word) ?? 0) + 1)
  const ranked = [...counts].sort(([, a], [, b]) => b - a).map(([word]) => word)
  const isPlain = (word: string) => {
    const meaning = statusOf(word)
    return isSameStatus(meaning, status) && isPlainWordFor(meaning, word.replace(/^\P{L}+(?=\p{L})/u, ""), statusOf)
  }
  const known = [...ranked, ...Object.keys(status_map ?? {})].filter(isPlain)
  const [model = ""] = used
  const family = /\p{Script=Han}/u.test(model)
    ? families.at(-1)
    : (families.find((words) => words.includes(model.toLowerCase().replace(/^(?:resolved|fixed)$/, "closed"))) ??
      families[0])
  const usual = family?.find((word) => isSameStatus(statusOf(word), status)) ?? status
  return known.find((word) => statusOf(word) === status) ?? known[0] ?? inCaseOf(model, usual)
}
