// One work item as a fact. Keys are as the file spells them, before any `key_prefix`.
import { EvidenceLevel, unstatedWork, type WorkFact } from "../../../services/domain/sources/facts.ts"
import { agreed, entriesNamed, type Field, impliedStatus, titleFromProse } from "./fields.ts"
import type { YamlItem } from "./items.ts"
import type { Ledger } from "./lists.ts"
import { entryNamed, type Node } from "./syntax/tree.ts"
import {
  membersOf,
  readFlag,
  readInteger,
  readRecord,
  readText,
  readTexts,
  readWord,
  sentenceOf,
  wrongType
} from "./syntax/values.ts"

const memberKey = (member: Node, names: ReadonlyArray<string>, example: string) => {
  const key = member.kind === "map" ? agreed(entriesNamed(member, names), readWord) : readWord(member)
  if (key !== null || member.kind !== "map") return key
  throw wrongType(member, `text or a map with ${names.join(" or ")}`, `Quote the text, or write ${example}.`)
}

export const dependencyKey = (member: Node) => memberKey(member, ["id", "key"], "{ id: KEY, required: false }")

/** In a list numbered within its parent, `2` is the second sibling. */
export const siblingKey = (item: YamlItem, key: string) =>
  item.numbered && /^\d+$/.test(key) ? `${item.parent}.${key}` : key

const readDependencies = (ledger: Ledger, item: YamlItem, node: Node) => {
  if (node.kind === "map" || (node.kind === "scalar" && !ledger.foreign)) {
    const keys = node.kind === "scalar" ? node.text : "KEY-1, KEY-2"
    throw wrongType(node, "a list", `Put the keys in brackets: [${keys}]`)
  }
  if (node.kind === "scalar" && /^(?:none|n\/a|[-–—]|无)$/i.test(node.text ?? "")) return []
  return membersOf(node).flatMap((member) => {
    const written = dependencyKey(member)
    const keys =
      written === null ? [] : node.kind === "scalar" ? written.split(",").map((key) => key.trim()) : [written]
    const required = agreed(entriesNamed(member, ["required"]), readFlag) ?? true
    return keys.map((key) => ({ key: siblingKey(item, key), required }))
  })
}

const readEvidence = (node: Node) =>
  membersOf(node).flatMap((member) => {
    const locator = memberKey(member, ["locator", "path"], "{ locator: PATH, summary: TEXT }")
    return locator === null ? [] : [{ locator, summary: agreed(entriesNamed(member, ["summary"]), readText) }]
  })

export const levelEntries = (record: Node) => {
  const verification = entryNamed(record, "verification")?.value
  return (verification ? [record, verification] : [record]).flatMap((node) => entryNamed(node, "evidence_level") ?? [])
}

export const readLevelWord = (node: Node) => readWord(node)?.toLowerCase() ?? "none"

const readLevel = (node: Node) => {
  const word = readLevelWord(node)
  return word === "none" ? null : (EvidenceLevel.literals.find((level) => level === word) ?? "unknown")
}

/** The entries that state the item's status. */
export const statusEntries = (ledger: Ledger, item: YamlItem) =>
  item.form === "status" ? [item.entry] : ledger.find(item.entry.value, "status")

// `parent` is not one of the ledger's own fields, so a value of another shape is someone else's.
const readParent = (node: Node) => (node.kind === "scalar" ? readWord(node) : null)

/** In a flat map of statuses, as BMAD keeps it, the story `5-3-login` is a part of `epic-5`. */
const epicOf = ({ form, id, owner }: YamlItem) => {
  const number = form === "status" ? /^(\d+)-\d+-/.exec(id)?.[1] : undefined
  return number === undefined ? null : (entryNamed(owner, `epic-${number}`)?.key ?? null)
}

const readOwners = (node: Node) => (node.kind === "list" ? readTexts(node).join(", ") || null : readText(node))

const readSentences = (node: Node) => membersOf(node).flatMap((member) => sentenceOf(member) ?? readText(member) ?? [])

export const readWork = (ledger: Ledger, item: YamlItem): Omit<WorkFact, "place"> => {
  const record = item.entry.value
  const read = <A>(field: Field, as: (node: Node) => A) => agreed(ledger.find(record, field), as)
  const { foreign } = ledger
  const raw_status =
    agreed(statusEntries(ledger, item), readWord) ?? (foreign ? impliedStatus(record) : null) ?? item.status
  return {
    external_key: item.id,
    title:
      (item.form === "title" ? readText(record) : read("title", readText)) ??
      (foreign ? titleFromProse(record, item.owner) : null) ??
      item.id,
    status: raw_status === null ? "unknown" : ledger.statusOf(raw_status),
    raw_status,
    kind: read("kind", readText),
    owner: read("owner", foreign ? readOwners : readText),
    priority: read("priority", readText),
    score: read("score", readInteger),
    milestone: read("milestone", readText) ?? item.milestone,
    section: item.section,
    parent: item.parent ?? read("parent", readParent) ?? epicOf(item),
    summary: read("summary", readText),
    next_action: read("next_action", readText),
    blocker: read("blocker", readText),
    acceptance: read("acceptance", foreign ? readSentences : readTexts) ?? unstatedWork.acceptance,
    tags: read("tags", readTexts) ?? unstatedWork.tags,
    paths: read("paths", readTexts) ?? unstatedWork.paths,
    goals: read("goal", readTexts) ?? unstatedWork.goals,
    required: read("required", readFlag) ?? false,
    archived: read("archived", readFlag) ?? false,
    depends_on: read("depends_on", (node) => readDependencies(ledger, item, node)) ?? unstatedWork.depends_on,
    evidence: read("evidence", readEvidence) ?? unstatedWork.evidence,
    evidence_level: agreed(levelEntries(record), readLevel),
    ordinary_completion: read("ordinary_completion", readRecord)
  }
}
