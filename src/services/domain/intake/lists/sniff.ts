// A first look at a document, cheap enough for thousands. It only says which are worth parsing, and as what.
import type { AdapterName } from "../../sources/manifest.ts"
import { readStatus } from "../../sources/vocabulary.ts"
import { namesPlanning, namesTasks } from "./list-names.ts"

export interface Sniffed {
  readonly path: string
  readonly size: number
  /** A `list` holds several items, and a `task` or a `decision` is one. */
  readonly form: "list" | "task" | "decision" | "other"
  readonly adapter: AdapterName
  /** Rough counts. */
  readonly items: number
  readonly open: number
  /** No status was seen, and the counts are of whatever it lists. */
  readonly isGuess?: boolean
  /** Whether the document states its own status in front matter. */
  readonly hasFrontMatter?: boolean
  /** What its opening says of it. */
  readonly says?: "current" | "outdated" | undefined
}

export const isSniffable = (path: string) =>
  /\.(?:md|markdown|ya?ml|jsonl?)$/i.test(path) && !/(?:^|\/)(?:package(?:-lock)?\.json|[\w-]+-lock\.ya?ml)$/.test(path)

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0

const closedWords = String.raw`done\b|complete|closed|resolved|fixed|shipped|merged|passing|cancel|已?完成|已关闭|已解决|已修复|✅|✔|\[x\]`
const openWords = String.raw`to ?do\b|open\b|pending|planned|backlog|ready|blocked|not.started|in.?progress|doing|wip\b|deferred|proposed|待|未|进行中|進行中|开发中|计划中|[⬜☐🚧⏳🔄🔲📋❌]|\[ \]`
const cellOf = (words: string) => new RegExp(String.raw`^\|?[^\n]*\|[^\p{L}\d|\n]{0,8}?(?:${words})`, "gimu")
const [closedRow, openRow] = [cellOf(closedWords), cellOf(openWords)]
const statusLine = /^[-*>| \t]*(?:status|state|状态|狀態)[* ]*[:：|][*` ]*(.{1,40})|^#+ (?:status|状态)\s+(.{1,40})/gim

const isOpenWord = (word: string) => !["completed", "cancelled"].includes(readStatus(word))

const saidOf = (text: string) => {
  const opening = text.slice(0, 500)
  const outdated =
    /\bthis (?:file|document|list|plan|backlog|tracker) (?:is|has been|was) (?:now )?(?:deprecated|archived|superseded|historical|obsolete|frozen|moved|migrated|no longer)|^[^\p{L}\n]*(?:status\W+)?(?:deprecated|archived|superseded|historical|obsolete)(?: by\b|[^\p{L} ]| \P{L}|$)|本文[档件]?已(?:废弃|归档|过时|迁移)/imu
  if (outdated.test(opening)) return "outdated"
  return /source of truth|\bcanonical\b|the only (?:queue|list|backlog)|唯一/i.test(opening) ? "current" : undefined
}

const sniffMarkdown = (path: string, whole: string): Omit<Sniffed, "path" | "size"> => {
  const text = whole.replace(/^ {0,3}```[^]*?^ {0,3}```/gm, "").replaceAll("\u00a0", " ")
  const adapter = "markdown-ledger-v1"
  const statuses = Array.from(text.matchAll(statusLine), ({ 1: inline, 2: below, index }) => ({
    word: inline ?? below ?? "",
    index
  }))
  const [own] = statuses
  const hasFrontMatter = own !== undefined && text.startsWith("---") && own.index < text.indexOf("\n---", 3)
  const isDecision =
    own !== undefined &&
    /accepted|proposed|superseded|deprecated|rejected|approved|接受|采纳|提议/i.test(own.word) &&
    (/^#+ [\d. ]*(?:decision|决策|决定)/im.test(text) || /(?:^|\/)adr[-_ ]?\d[^/]*$/i.test(path))
  if (isDecision) return { form: "decision", adapter, items: 0, open: 0 }

  const openBoxes = count(text, /^[ \t>]*(?:[-*+]|\d+[.)]) +[[［][^xX\]]{0,2}[\]］]/gm)
  const boxes = openBoxes + count(text, /^[ \t>]*(?:[-*+]|\d+[.)]) +\[[xX]\]/gm)
  const [openRows, closedRows] = text.includes("|") ? [count(text, openRow), count(text, closedRow)] : [0, 0]
  const headed = statuses.length > 1 && !hasFrontMatter ? statuses : []
  let open = openBoxes + openRows + headed.filter(({ word }) => isOpenWord(word)).length
  let items = boxes + openRows + closedRows + headed.length
  // Bullets and headings are work only under a name that says so.
  const isGuess = items === 0
  if (isGuess && (namesPlanning(path) || /^#+ \W*(?:to-?dos?|待办)/im.test(text))) {
    items = open = Math.min(count(text, /^(?:[-*+] ?\S|\d+[.)] |#{2,4} |\||\[[ xX]\] )/gm), namesTasks(path) ? 50 : 2)
  }
  const isTask =
    own !== undefined &&
    (hasFrontMatter || (own.index < 1200 && readStatus(own.word) !== "unknown" && statuses.length < 3))
  const says = saidOf(text)
  if (isTask)
    return {
      form: "task",
      adapter,
      items,
      open: isGuess ? Number(isOpenWord(own.word)) : open,
      isGuess,
      hasFrontMatter,
      says
    }
  return { form: items > 0 ? "list" : "other", adapter, items, open, isGuess, says }
}

const fieldOf = (words: string, flag: string) =>
  new RegExp(
    String.raw`(?:\b(?:status|state)|状态)["']?: *["']?(?:${words})|\b(?:passes|passing|passed|done|completed|implemented)["']?: *${flag}\b|^ +[\w.-]+: (?:${words})[\w-]* *(?:#.*)?$`,
    "gimu"
  )
const [closedField, openField] = [fieldOf(closedWords, "true"), fieldOf(openWords, "false")]

export const dataAdapter = (path: string, text: string): AdapterName => {
  if (/\.jsonl$/i.test(path)) return "beads-jsonl-v1"
  if (!/\.json$/i.test(path)) return "yaml-ledger-v1"
  const isTaskMaster =
    /"tasks"\s*:\s*\[/.test(text) && /"(?:subtasks|testStrategy|master)"\s*:/.test(text) && !/"passes"/.test(text)
  return isTaskMaster || /(?:^|\/)\.taskmaster\//.test(path) ? "taskmaster-json-v1" : "json-ledger-v1"
}

const sniffData = (path: string, text: string): Omit<Sniffed, "path" | "size"> => {
  const open = count(text, openField)
  const stated = open + count(text, closedField)
  // A board gives each item its status by the list that it is in.
  const listed = namesPlanning(path) && stated === 0 ? Math.min(count(text, /^ *- |"(?:title|description)"/gm), 2) : 0
  const items = stated + listed
  return {
    form: items > 0 ? "list" : "other",
    adapter: dataAdapter(path, text),
    items,
    open: open + listed,
    isGuess: stated === 0,
    says: saidOf(text)
  }
}

export const sniff = (path: string, bytes: Uint8Array): Sniffed => {
  const text = new TextDecoder().decode(bytes)
  const found = /\.(?:md|markdown)$/i.test(path) ? sniffMarkdown(path, text) : sniffData(path, text)
  return { path, size: bytes.length, ...found }
}
