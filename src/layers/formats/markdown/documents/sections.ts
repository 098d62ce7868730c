// A document as sections, one for each heading, with their keys and `{#anchor name=value}` attributes.
import * as Either from "effect/Either"
import type { Diagnostic, Place } from "../../../../services/domain/sources/facts.ts"
import type { SourceText } from "../../adapter.ts"
import type { Block, Heading } from "../syntax/blocks.ts"
import { linesOf, readBlocks } from "../syntax/pieces.ts"
import { oneLine, slugOf } from "../syntax/text.ts"

/** The text up to the next heading of any level. The first span is what precedes the first heading. */
export interface LineSpan {
  readonly heading: Heading | undefined
  readonly blocks: ReadonlyArray<Block>
  readonly line: number
  readonly endLine: number
  readonly body: string
}

export interface Section extends LineSpan {
  readonly named: { readonly external_key: string; readonly title: string; readonly place: Place }
  readonly attributes: ReadonlyMap<string, string>
}

export const spansOf = (text: string): ReadonlyArray<LineSpan> => {
  const lines = linesOf(text)
  const groups: Array<{ heading: Heading | undefined; blocks: Array<Block> }> = [{ heading: undefined, blocks: [] }]
  for (const block of readBlocks(lines)) {
    if (block.type === "heading" && !block.enclosed) groups.push({ heading: block, blocks: [] })
    else groups.at(-1)?.blocks.push(block)
  }
  return groups.map(({ heading, blocks }, at) => {
    const bodyStart = heading?.endLine ?? (blocks[0]?.type === "yaml" ? blocks[0].endLine : 0)
    const written = lines.slice(bodyStart, (groups[at + 1]?.heading?.line ?? Infinity) - 1)
    const first = written.findIndex((line) => line.trim() !== "")
    const end = written.findLastIndex((line) => line.trim() !== "") + 1
    const body = written.slice(first, end).join("\n")
    return { heading, blocks, line: heading?.line ?? bodyStart + first + 1, endLine: bodyStart + end, body }
  })
}

const attributeList = /\{\s*((?:#|[A-Za-z_]+\s*=).*)\}$/s

/** Attributes come from the source, where a glob's `*` has not been taken for emphasis. */
export const splitHeading = ({ text, source }: Heading) => {
  const written = attributeList.exec(source.replace(/<!--.*-->$/, "").trimEnd())?.[1]
  return { title: oneLine(written === undefined ? text : text.replace(attributeList, "")), written: written ?? "" }
}

export const attributeFault = (message: string, repair: string, line: number): Diagnostic => ({
  rule: "heading_attribute_invalid",
  message,
  repair,
  line
})

const readAttributes = (written: string, line: number): Either.Either<ReadonlyMap<string, string>, Diagnostic> => {
  const attributes = new Map<string, string>()
  for (const [token, name, double, single, bare] of written.matchAll(
    /(#|\w+\s*=)(?:"([^"]*)"|'([^']*)'|([^\s"']\S*))|\S+/g
  )) {
    if (token.startsWith(".")) continue
    const value = (double ?? single ?? bare ?? "").trim()
    if (name === undefined || value === "") {
      const repair = 'Write attributes as {#anchor name=value name="two words"}.'
      return Either.left(attributeFault(`"${token}" is not an attribute with a value.`, repair, line))
    }
    const key = name.replace(/\s*=$/, "").toLowerCase()
    if ((attributes.get(key) ?? value) !== value) {
      return Either.left(attributeFault(`This heading gives "${key}" two values.`, "Keep one of them.", line))
    }
    attributes.set(key, value)
  }
  return Either.right(attributes)
}

const hasContent = ({ heading, blocks }: LineSpan) =>
  heading !== undefined ||
  blocks.some((block) => block.type !== "yaml" && !(block.type === "html" && /^\s*<!--.*-->\s*$/s.test(block.text)))

export const readSections = ({ path, text, options }: SourceText): Either.Either<ReadonlyArray<Section>, Diagnostic> =>
  Either.gen(function* () {
    const titled = []
    const anchorLines = new Map<string, number>()
    for (const span of spansOf(text).filter(hasContent)) {
      const { title, written } = span.heading ? splitHeading(span.heading) : { title: "Preamble", written: "" }
      const attributes = yield* readAttributes(written, span.line)
      const anchor = attributes.get("#")
      if (anchor !== undefined) {
        const first = anchorLines.get(anchor)
        if (first !== undefined) {
          const message = `The anchor #${anchor} is used on line ${first} and again on line ${span.line}.`
          return yield* Either.left({
            rule: "duplicate_key",
            message,
            repair: "Give each heading its own anchor.",
            line: span.line
          })
        }
        anchorLines.set(anchor, span.line)
      }
      titled.push({ span, title, attributes })
    }

    const taken = new Set(anchorLines.keys())
    const counts = new Map<string, number>()
    const freeAnchor = (slug: string) => {
      let count = counts.get(slug) ?? 1
      let anchor = slug
      while (taken.has(anchor)) anchor = `${slug}-${++count}`
      counts.set(slug, count)
      taken.add(anchor)
      return anchor
    }
    return titled.map(({ span, title, attributes }) => {
      const anchor = attributes.get("#") ?? freeAnchor(slugOf(title))
      const place = { pointer: `#${anchor}`, start_line: span.line, end_line: span.endLine }
      return {
        ...span,
        attributes,
        named: { external_key: `${options.key_prefix ?? path}#${anchor}`, title: title || anchor, place }
      }
    })
  })

/** A misspelt name would otherwise leave the source's default in force unnoticed. */
export const unknownAttributes = (sections: ReadonlyArray<Section>, known: ReadonlyArray<string>) =>
  sections.flatMap(({ attributes, line }) =>
    [...attributes.keys()]
      .filter((name) => name !== "#" && !known.includes(name))
      .map((name): Diagnostic => ({
        rule: "heading_attribute_unknown",
        message: `The attribute "${name}" has no meaning here.`,
        repair: `Use one of ${known.join(", ")}.`,
        line
      }))
  )
