// What a decision record says about itself, wherever its template puts that.
import * as Either from "effect/Either"
import { isMap, isScalar, isSeq, LineCounter, parseDocument } from "yaml"
import type { Diagnostic } from "../../../../services/domain/sources/facts.ts"
import type { LineSpan } from "../documents/sections.ts"
import type { Block, Row } from "../syntax/blocks.ts"
import { isBlank, labelledText, nameOf } from "../syntax/text.ts"

const spellings = {
  id: /^(?:id|adr id|decision id|编号|編號)$/,
  title: /^(?:title|标题|標題)$/,
  status: /^(?:(?:current |decision |adr )?status|state|(?:当前|决策)?状态|狀態|ステータス)$/,
  date: /^(?:date|decided at|decision date|日期|决策日期)$/,
  deciders: /^(?:deciders?|decision makers?|decided by|决策者|決策者|决策人)$/,
  decision: /^(?:decision|决策|决定|決策|決定)$/,
  rationale: /^(?:rationale|理由)$/,
  affected_keys: /^(?:affected keys|关联任务|關聯任務)$/,
  paths: /^(?:paths|路径|路徑)$/,
  superseded_by: /^(?:superseded by|replaced by)$/
}
export type DecisionField = keyof typeof spellings

export interface Declaration {
  readonly field: DecisionField
  readonly value: string
  readonly line: number
}

const fieldSpelled = (name: string) =>
  (Object.keys(spellings) as Array<DecisionField>).find((known) => spellings[known].test(name))

const declare = (name: string, value: string, line: number): ReadonlyArray<Declaration> => {
  const field = fieldSpelled(name)
  // A struck-out value is the earlier one.
  const current = value.replace(/~~.*?~~/g, "").trim()
  return field === undefined || isBlank(current) ? [] : [{ field, value: current, line }]
}

const fromFrontMatter = (block: Block | undefined): Either.Either<ReadonlyArray<Declaration>, Diagnostic> => {
  if (block?.type !== "yaml") return Either.right([])
  const lineCounter = new LineCounter()
  // The failsafe schema reads every scalar as written, so `id: 007` keeps its zeros.
  const { contents, errors } = parseDocument(block.text, { schema: "failsafe", lineCounter, prettyErrors: false })
  const lineAt = (offset = 0) => block.line + lineCounter.linePos(offset).line
  const [error] = errors
  if (error) {
    const repair = "Correct the YAML between the --- lines; quote a value that holds a colon or starts with * or {."
    const message = `The front matter is not valid YAML: ${error.message}`
    return Either.left({ rule: "front_matter_invalid", message, repair, line: lineAt(error.pos[0]) })
  }
  const textOf = (node: unknown): string =>
    isSeq(node)
      ? node.items.map(textOf).join("\n")
      : isScalar(node) && node.value !== "~"
        ? String(node.value ?? "")
        : ""
  const pairs = isMap(contents) ? contents.items : []
  return Either.right(
    pairs.flatMap(({ key, value }) => declare(nameOf(textOf(key)), textOf(value), lineAt(key?.range[0])))
  )
}

const fromLine = (text: string, line: number) =>
  text.split(/\s[·•|]\s(?=[^:：|·•]{1,30}[:：])/).flatMap((part) => {
    const pair = labelledText(part)
    return pair ? declare(pair.name, pair.value, line) : []
  })

const fromLines = ({ text, line }: { readonly text: string; readonly line: number }) =>
  text.split("\n").flatMap((part, offset) => fromLine(part, line + offset))

/** Either a name and a value on each row, or names across the top of a single row. */
const fromTable = (rows: ReadonlyArray<Row>) => {
  const [header, only] = rows
  const names = header?.cells.map(nameOf) ?? []
  if (
    only &&
    rows.length === 2 &&
    names.filter((name) => fieldSpelled(name) !== undefined).length > (names.length > 2 ? 0 : 1)
  ) {
    return names.flatMap((name, at) => declare(name, only.cells[at] ?? "", only.line))
  }
  // `Status | Date` over several rows is a history, and declares nothing.
  const pairs = names.length === 2 && fieldSpelled(names[1] ?? "") === undefined ? rows : []
  return pairs.flatMap(({ cells: [name = "", value = ""], line }) => declare(nameOf(name), value, line))
}

const runAfter = (blocks: ReadonlyArray<Block>, at: number, belongs: (block: Block) => boolean) => {
  const end = blocks.findIndex((block, later) => later > at && !belongs(block))
  return blocks.slice(at + 1, end < 0 ? undefined : end)
}

const textsOf = (blocks: ReadonlyArray<Block>) =>
  blocks.flatMap((block) => (block.type === "item" || block.type === "paragraph" ? block.text : []))

const fromBlocks = (blocks: ReadonlyArray<Block>) =>
  blocks.flatMap((block, at) => {
    if (block.type === "row") {
      if (!block.header) return []
      const rows = runAfter(blocks, at, (next) => next.type === "row" && !next.header)
      return fromTable([block, ...rows.filter((row) => row.type === "row")])
    }
    if (block.depth > 0 || (block.type !== "item" && block.type !== "paragraph")) return []
    const pair = labelledText(block.text)
    if (pair?.value === "" && block.type === "item") {
      return declare(pair.name, textsOf(runAfter(blocks, at, ({ depth }) => depth > 0)).join("\n"), block.line)
    }
    // A bold "Status" serves as a heading, with its value on the next line or in the next paragraph.
    const [label = "", below] = block.text.split("\n")
    if (spellings.status.test(nameOf(label)) && !/[(（]/.test(label)) {
      const value = below ?? textsOf(blocks.slice(at + 1, at + 2))[0] ?? ""
      if (/^[^:：\n]{1,60}$/.test(value)) return [...declare(nameOf(label), value, block.line), ...fromLines(block)]
    }
    return fromLines(block)
  })

const ended = /^(?:super[sc]eded|deprecated)\b|^已?被[^部]{0,40}(?:取代|替代)/i
export const dateIn = (text: string) => /\d{4}-\d\d-\d\d/.exec(text)?.[0] ?? ""

/** In a dated history, the newest line that names a state is the one in force. */
const latestOf = (lines: ReadonlyArray<string>) => {
  const history = lines.filter((text) =>
    /^\P{L}*(?:draft|proposed|accepted|approved|rejected|withdrawn|super[sc]eded|deprecated)\b/iu.test(text)
  )
  if (history.length < 2 || history.some((text) => dateIn(text) === "")) return undefined
  return history.toSorted((a, b) => dateIn(a).localeCompare(dateIn(b))).at(-1)
}

/** Nygard's `## Status` and its like. A later "Superseded by" line there is the record's history, and ends it. */
const fromNamedSection = (name: string, { blocks, line }: LineSpan) => {
  const lines = textsOf(blocks.filter((block) => block.type !== "item" || block.box !== "[ ]")).flatMap((text) =>
    text.split("\n")
  )
  if (!spellings.status.test(name)) return declare(name, lines.join("\n"), line)
  const declared = fromBlocks(blocks)
  if (declared.some(({ field }) => field === "status")) return declared
  const current = lines.filter((text) => !/^~~.*~~$/.test(text))
  const status = current.find((text) => ended.test(text)) ?? latestOf(current) ?? current[0] ?? ""
  return [
    ...declare(name, status, blocks[0]?.line ?? line),
    ...declared.filter(({ field }) => field === "date" || field === "deciders")
  ]
}

/** Folded, and without the number in front. */
export const headingName = ({ heading }: LineSpan) => nameOf(heading?.text ?? "").replace(/^[\d ]+/, "")

const fromSection = (span: LineSpan) => {
  const name = headingName(span)
  if (/^(?:metadata|meta|元数据|元信息|基本信息)$/.test(name)) return fromBlocks(span.blocks)
  const { status, date, deciders, affected_keys } = spellings
  if ([status, date, deciders, affected_keys].some((spelling) => spelling.test(name)))
    return fromNamedSection(name, span)
  return fromLine(span.heading?.text ?? "", span.line).filter(({ field }) => field === "status" || field === "date")
}

export const isDeclaration = (block: Block) =>
  block.type === "row" ||
  ((block.type === "item" || block.type === "paragraph") && (labelledText(block.text)?.name.length ?? Infinity) < 20)

/** `opening` is the text before and under the title; `sections` are the rest. */
export const readDeclarations = (opening: ReadonlyArray<LineSpan>, sections: ReadonlyArray<LineSpan>) => {
  // Deeper down, "Status" describes an option or a rollout rather than the decision.
  const top = sections.reduce((level, { heading }) => Math.min(level, heading?.level ?? level), Infinity)
  const own = sections.filter(({ heading }, at) => at === 0 || (heading?.level ?? 0) <= Math.max(top, 2))
  return Either.map(fromFrontMatter(opening[0]?.blocks[0]), (frontMatter) => [
    ...frontMatter,
    ...opening.flatMap(({ blocks }) => fromBlocks(blocks)),
    ...own.flatMap(fromSection)
  ])
}
