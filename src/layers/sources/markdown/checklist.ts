// One checkbox as an entry, and the lines under it as its details.
import type { SourceOptions } from "../../../services/domain/manifest.ts"
import type { Item, Paragraph } from "./blocks.ts"
import { fieldNamed } from "./columns.ts"
import { type Entry, type Fields, jsonList } from "./entry.ts"
import { isBlank, labelled, oneLine } from "./text.ts"

// Each form is one that prose does not start with: "S3 bucket", "3 retries" and "P1: crash" have no number.
const numberForms = [
  /^(?:(?:task|step|任务) ?)?(\d+(?:\.\d+)+[a-z]?)[.:：)]?\s/i,
  /^(?:(?:task|step|任务) ?)?(\d+[a-z]?)(?:[.:)]\s|[、：])/i,
  /^[[`]?(T\d+(?:[.-]\d+)*[a-z]?|[A-Z]{1,8}0\d+[a-z]?|[A-Z]\d+(?:\.\d+)+)[\]`]?(?:[.:]?\s|：)/,
  /^[[`]?(?!(?:UTF|SHA|AES|RSA|ISO|RFC|GPT|CVE|PEP|ADR|HTTP|TLS|BSD|GPL)-)([A-Z][A-Z\d]*(?:-[A-Z]+)*-\d+(?:\.\d+)*[a-z]?)[\]`]?(?:[.:]?\s|：)/,
  /^(?!P\d)([A-Z]\d{1,3}[a-z]?)(?:[.:]\s|：)/
]

const splitNumber = (text: string) => {
  for (const form of numberForms) {
    const [prefix, label] = form.exec(text) ?? []
    if (prefix !== undefined && label !== undefined)
      return { label, rest: text.slice(prefix.length).replace(/^\s*(?:[-–—] )?/, "") }
  }
  return { label: null, rest: text }
}

/** A key must follow, since "depends on the weather" and "(after 3 retries)" are only prose. */
const dependencyClause =
  /(?:(?:\b(?:depends on|blocked by)|[(（;；，]\s*依赖于?)[:：]?\s*(?=(?:tasks? |任务 ?)?#?(?:[A-Z]-?)*\d)|[(（](?:after|requires|needs|deps?:|depends:) (?=T\d+\b))((?:[^()（）;；.。]|\.(?=\S)|[(（][^()（）]*[)）])+)/i

const dependenciesIn = (text: string) => {
  const found = dependencyClause.exec(text)
  const clause = found?.[1]?.replace(/[(（][^()（）]*[)）]/g, (aside) => (/optional|soft/i.test(aside) ? aside : ""))
  if (!found || clause === undefined) return undefined
  // Outside brackets the words may be part of the title, as in "Fix uploads blocked by 403".
  const setApart = /(?:[(（.;；，,—–]|\s-)\s*$/.test(text.slice(0, found.index)) || /^[(（;；，]/.test(found[0])
  return setApart ? clause : undefined
}

/** Kiro often lists `2.1` level with `2` rather than under it. */
const numberedParent = (label: string | null, previous: Entry | null): Entry | null => {
  for (let entry = previous; entry !== null; entry = entry.parent) {
    if (entry.label !== null && label?.startsWith(`${entry.label}.`)) return entry
  }
  return null
}

/** `enclosing` is the checkbox that this one is indented under, and `previous` the last one before it. */
export const checklistEntry = (
  item: Item,
  headings: ReadonlyArray<string>,
  enclosing: Entry | null,
  previous: Entry | null
): Entry => {
  const text = oneLine(item.text)
  const struck = /^~~(.+?)~~(\s*(?:[-–—(（].*)?)$/.exec(text)
  const { label, rest } = splitNumber(struck ? `${struck[1]}${struck[2]}` : text)
  const [markers = ""] = /^(?:\[(?:P\d?|US\d+(?:[,/+] ?US\d+)*)\] ?)+(?=\S)/.exec(rest) ?? []
  const fields: Fields = { title: rest.slice(markers.length) }
  const tags = [...(markers.match(/P(?!\d)|US\d+/g) ?? []), ...(item.starred ? ["optional"] : [])]
  if (tags.length > 0) fields.tags = tags.join(",")
  const priority = /P\d/.exec(markers)?.[0]
  if (priority) fields.priority = priority
  const dependencies = dependenciesIn(rest)
  if (dependencies) fields.depends_on = dependencies
  if (struck && item.box === "[ ]") fields.status = "cancelled"
  return {
    line: item.line,
    endLine: item.endLine,
    fields,
    label,
    box: item.box,
    headings,
    parent: enclosing ?? numberedParent(label, previous?.headings === headings ? previous : null),
    comments: [...item.comments]
  }
}

/** Under a checkbox, `Key: …`, `Progress: …` and `Goal: …` begin a sentence more often than they give a field. */
const proseFields = new Set(["id", "title", "status", "goal", "required", "summary"])

/** Reads `Owner: Ana` and the like under a checkbox as its fields, and other lines as its summary. */
export const detailReader = (entry: Entry, options: SourceOptions) => {
  const { fields } = entry
  let criteriaDepth: number | undefined
  const addCriterion = (text: string) => {
    fields.acceptance = JSON.stringify([...(jsonList(fields.acceptance ?? "") ?? []), text])
  }
  return (block: Item | Paragraph) => {
    const text = oneLine(block.text)
    entry.comments.push(...block.comments)
    if (text === "") return
    if (criteriaDepth !== undefined && block.type === "item" && block.depth >= criteriaDepth) return addCriterion(text)
    criteriaDepth = undefined
    const { name = "", value = "" } = labelled(text) ?? {}
    const field = fieldNamed(name, options.field_map)
    if (field === "acceptance") {
      if (value === "") criteriaDepth = block.type === "item" ? block.depth + 1 : block.depth
      else addCriterion(value)
    } else if (field === undefined || proseFields.has(field) || fields[field] !== undefined || value === "") {
      fields.summary = fields.summary === undefined ? text : `${fields.summary}\n${text}`
    } else if (!isBlank(value)) {
      fields[field] = value
    }
  }
}
