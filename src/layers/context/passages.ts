// Finds the lines of a Markdown document that an anchor or a label stands for. Loading this loads the parser.
import { asCriterion, type Label, labelDefinedBy, labelKey } from "../../services/domain/context/labels.ts"
import { splitHeading } from "../formats/markdown/documents/sections.ts"
import type { Block, Heading } from "../formats/markdown/syntax/blocks.ts"
import { readBlocks } from "../formats/markdown/syntax/pieces.ts"

export interface Range {
  readonly line: number
  readonly endLine: number
}

export interface Passage extends Range {
  /** What it cannot be understood without: a criterion's requirement and story, or a row's header. */
  readonly lead?: Range
}

interface Definition {
  readonly key: string
  readonly block: Block
}

const isHeading = (block: Block): block is Heading => block.type === "heading" && !block.enclosed

const gitHubSlug = (title: string) =>
  title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M} _-]/gu, "")
    .replaceAll(" ", "-")

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")

/** A table that traces an ID is less likely to define it than a heading or a sentence is. */
const rankOf = ({ block }: Definition) => (isHeading(block) ? 0 : block.type === "row" ? 2 : 1)

export const passagesOf = (lines: ReadonlyArray<string>) => {
  const blocks = [...readBlocks(lines)]
  const headings = blocks.filter(isHeading)
  const textAt = (line: number) => lines[line - 1] ?? ""
  const within = ({ line, endLine }: Range) => blocks.filter((block) => block.line > line && block.line <= endLine)

  /** From a block up to the first later one that `ends` it. */
  const upTo = (first: Block, ends: (block: Block) => boolean): Range => ({
    line: first.line,
    endLine: (blocks.find((block) => block.line > first.line && ends(block))?.line ?? lines.length + 1) - 1
  })

  const passageAt = (block: Block): Passage => {
    if (isHeading(block)) return upTo(block, (next) => isHeading(next) && next.level <= block.level)
    if (block.type === "item") return upTo(block, (next) => next.depth <= block.depth)
    const { line, endLine } = block
    if (block.type === "row") {
      const header = blocks.findLast((row) => row.type === "row" && row.header && row.line < line)
      return {
        line,
        endLine,
        lead: header && !block.header ? { line: header.line, endLine: header.line + 1 } : undefined
      }
    }
    // A line in bold, or one that ends in a colon, is a heading in all but its marks.
    if (!/^\*\*.*\*\*$|[:：]$/.test(textAt(line).trim())) return { line, endLine }
    const kind = labelDefinedBy(textAt(line))?.kind
    const isPeer = (next: Block) => next.depth <= block.depth && labelDefinedBy(textAt(next.line))?.kind === kind
    return upTo(block, (next) => isHeading(next) || next.depth < block.depth || isPeer(next))
  }

  const definitions = blocks
    .flatMap((block): ReadonlyArray<Definition> => {
      const label = "comments" in block ? labelDefinedBy(textAt(block.line)) : undefined
      if (label === undefined) return []
      const { line, endLine } = block
      if (block.type !== "paragraph") return [{ key: labelKey(label), block }]
      // Definitions on successive lines parse as one paragraph.
      const starts = lines.slice(line - 1, endLine).flatMap((text, at) => {
        const next = labelDefinedBy(text)
        return next?.kind === label.kind ? [{ key: labelKey(next), line: line + at }] : []
      })
      return starts.map((start, at) => {
        const range = { line: start.line, endLine: (starts[at + 1]?.line ?? endLine + 1) - 1 }
        return { key: start.key, block: { ...block, ...range } }
      })
    })
    .sort((a, b) => rankOf(a) - rankOf(b))

  const defined = (label: Label) => {
    const found = definitions.find(({ key }) => key === labelKey(label))
    return found && passageAt(found.block)
  }

  const criterion = (label: Label): Passage | undefined => {
    const cited = asCriterion(label)
    const whole = cited && defined(cited.of)
    if (!cited || !whole) return undefined
    const inside = within(whole)
    const own = definitions.find(
      ({ key, block }) =>
        [labelKey(label), `-${label.number}`].includes(key) && block.line > whole.line && block.line <= whole.endLine
    )
    const numbered = inside.filter((block) => block.type === "item" && /^\s*\d+[.)]\s/.test(textAt(block.line)))
    const outermost = numbered.filter(({ depth }) => depth === numbered[0]?.depth)
    const numberOf = (block: Block) => Number.parseInt(textAt(block.line))
    // Markdown counts on by itself where every item is written as "1.".
    const byPosition = outermost.every((block) => numberOf(block) === 1) ? outermost[cited.position - 1] : undefined
    const item = own?.block ?? outermost.find((block) => numberOf(block) === cited.position) ?? byPosition
    if (item === undefined) return defined(label) ?? whole
    const isCriterion = (block: Block) =>
      numbered.includes(block) || labelDefinedBy(textAt(block.line))?.number.startsWith(`${cited.of.number}.`)
    const storyEnd = inside.find((block) => isHeading(block) || isCriterion(block)) ?? item
    return { ...passageAt(item), lead: { line: whole.line, endLine: storyEnd.line - 1 } }
  }

  const anchored = (anchor: string): Passage | undefined => {
    const [, from, to = from] = /^L(\d+)(?:-L?(\d+))?$/.exec(anchor) ?? []
    if (from !== undefined && Number(from) >= 1 && Number(from) <= lines.length) {
      return { line: Number(from), endLine: Math.min(Math.max(Number(from), Number(to)), lines.length) }
    }
    const titled = headings.map((heading) => ({ heading, ...splitHeading(heading) }))
    const slugged = (slug: string) => titled.filter(({ title }) => gitHubSlug(title) === slug.toLowerCase())
    const [, repeated = "", count] = /^(.*)-(\d+)$/.exec(anchor) ?? []
    const tagLine = lines.findIndex((text) => ["id", "name"].some((name) => text.includes(` ${name}="${anchor}"`))) + 1
    // A tag on a line of its own marks what follows it.
    const isTagOnly =
      textAt(tagLine)
        .replace(/<[^>]*>/g, "")
        .trim() === ""
    const tagged =
      tagLine > 0 ? blocks.find(({ line, endLine }) => (isTagOnly ? line > tagLine : endLine >= tagLine)) : undefined
    const block =
      titled.find(({ written }) => written.split(/\s+/).includes(`#${anchor}`))?.heading ??
      tagged ??
      (
        slugged(anchor)[0] ??
        slugged(repeated)[Number(count)] ??
        titled.find(({ title }) => lettersOf(title) === lettersOf(anchor))
      )?.heading
    if (block) return passageAt(block)
    const label = labelDefinedBy(
      anchor.toUpperCase().replace(/^(REQUIREMENT|USER-STORY)-/, (words) => words.replaceAll("-", " "))
    )
    const found = label && definitions.find(({ key }) => key === labelKey(label))
    // A bare number is a section's, never that of a row or a sentence.
    return found && (label.kind !== "" || isHeading(found.block)) ? passageAt(found.block) : undefined
  }

  return {
    anchored,
    labelled: (label: Label) => criterion(label) ?? defined(label),
    headed: (matches: (heading: string) => boolean) =>
      headings.filter(({ line }) => matches(textAt(line))).map(passageAt),
    whole: { line: blocks[0]?.type === "yaml" ? blocks[0].endLine + 1 : 1, endLine: lines.length },
    /** Comments and what a template left in them tell an agent nothing. */
    comments: blocks.filter(({ type, line }) => type === "html" && /^\s*<!--/.test(textAt(line)))
  }
}
