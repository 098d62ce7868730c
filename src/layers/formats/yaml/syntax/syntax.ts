// The one place where a YAML ledger meets the parser. The result is plain data that depends on the text alone.
import { Composer, type CST, isAlias, isMap, isScalar, Lexer, type ParsedNode, Parser, type YAMLError } from "yaml"
import { limits } from "../../../../services/domain/limits.ts"

export type ScalarStyle = "plain" | "single" | "double" | "block"

/** Offsets into the parsed text. `end` leaves out trailing comments and line breaks. */
interface Extent {
  readonly start: number
  readonly end: number
  readonly anchor: string | undefined
  readonly tagged: boolean
}

export type Syntax = Extent &
  (
    | { readonly kind: "scalar"; readonly text: string | null; readonly style: ScalarStyle }
    | { readonly kind: "alias"; readonly name: string }
    | {
        readonly kind: "list" | "map"
        readonly flow: boolean
        readonly indent: number
        readonly entries: ReadonlyArray<SyntaxEntry>
      }
  )

interface SyntaxEntry {
  /** At the dash or the key. */
  readonly start: number
  /** Just past the dash or the colon. */
  readonly lead: number
  readonly key: Syntax | null
  readonly value: Syntax
}

export interface SyntaxProblem {
  readonly takesOnlyStatus?: boolean
  readonly offset: number
  readonly rule: string
  readonly message: string
  readonly repair: string
}

/** With a problem, `root` is the parser's best guess, good only for saying where the problem is. */
export interface Parsed {
  readonly root: Syntax
  readonly problem: SyntaxProblem | undefined
}

export const tooDeep = (offset: number): SyntaxProblem => ({
  offset,
  rule: "yaml_nesting_limit",
  message: `The YAML nests deeper than the limit of ${limits.yamlNesting} levels.`,
  repair: "Flatten this value, or move it to a file of its own."
})

const quoteIt = 'If this is text, put the whole value in double quotes, as in title: "Fix: the [login] page".'
const repairs: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "Indent with spaces instead of tabs.",
  BAD_DQ_ESCAPE: "Double the backslash, or use single quotes.",
  BLOCK_AS_IMPLICIT_KEY: `${quoteIt} If it is a field, give it its own line, aligned with its neighbours.`,
  BAD_SCALAR_START: quoteIt
}

const explain = (error: YAMLError, unclosedAt: number | undefined): SyntaxProblem => {
  const unclosed = unclosedAt !== undefined && /closing|end with/.test(error.message)
  const specific = error.message.includes("block sequence")
    ? "Align this dash with the others of its list."
    : repairs[error.code]
  return {
    offset: unclosed ? unclosedAt : error.pos[0],
    rule: "yaml_syntax",
    message: `This is not valid YAML: ${error.message.slice(0, 200)}.`,
    repair: unclosed
      ? "Close the quote or bracket that opens here, and indent any lines that continue it."
      : (specific ?? `Align the line with its neighbours and write fields as name: value. ${quoteIt}`)
  }
}

const styles = {
  PLAIN: "plain",
  QUOTE_SINGLE: "single",
  QUOTE_DOUBLE: "double",
  BLOCK_FOLDED: "block",
  BLOCK_LITERAL: "block"
} as const
const nullWords = new Set(["", "~", "null", "Null", "NULL"])
const closers: Record<string, string> = { '"': '"', "'": "'", "[": "]", "{": "}" }

const nothingAt = (start: number): Syntax => ({
  kind: "scalar",
  start,
  end: start,
  anchor: undefined,
  tagged: false,
  text: null,
  style: "plain"
})

const offsetOf = (tokens: ReadonlyArray<CST.SourceToken> | undefined, type: CST.SourceToken["type"]) =>
  tokens?.find((token) => token.type === type)?.offset

const blockScalarEnd = (text: string, start: number, end: number) => {
  const written = text.slice(start, end)
  const keepsBlankLines = /^.\d?\+/.test(written)
  return start + (keepsBlankLines ? written.replace(/\r?\n$/, "") : written.trimEnd()).length
}

const simplify = (text: string, contents: ParsedNode | null) => {
  let unclosedAt: number | undefined
  const noteUnclosed = (start: number, end: number) => {
    if (end - start < 2 || text[end - 1] !== closers[text.charAt(start)]) unclosedAt ??= start
  }

  const convert = (node: ParsedNode | null, otherwiseAt: number): Syntax => {
    if (node === null) return nothingAt(otherwiseAt)
    const [start, end] = node.range
    if (isAlias(node)) return { kind: "alias", start, end, anchor: undefined, tagged: false, name: node.source }
    const { anchor } = node
    const tagged = node.tag !== undefined
    if (isScalar(node)) {
      const style = styles[node.type ?? "PLAIN"]
      const isNull = style === "plain" && nullWords.has(node.source) && node.tag?.endsWith(":str") !== true
      if (node.source === "" && isNull && !tagged && anchor === undefined) return nothingAt(otherwiseAt)
      if (style === "single" || style === "double") noteUnclosed(start, end)
      const last = style === "block" ? blockScalarEnd(text, start, end) : end
      return { kind: "scalar", start, end: last, anchor, tagged, text: isNull ? null : node.source, style }
    }
    const token = node.srcToken
    const dashes =
      token?.type === "block-seq" ? token.items.flatMap((item) => offsetOf(item.start, "seq-item-ind") ?? []) : []
    const entries = isMap<ParsedNode, ParsedNode | null>(node)
      ? node.items.map((pair): SyntaxEntry => {
          const colon = offsetOf(pair.srcToken?.sep, "map-value-ind")
          const key = convert(pair.key, colon ?? start)
          const lead = colon === undefined ? key.end : colon + 1
          return { start: key.start, lead, key, value: convert(pair.value, lead) }
        })
      : node.items.map((item, index): SyntaxEntry => {
          const dash = dashes[index]
          const value = convert(item, dash === undefined ? start : dash + 1)
          return { start: dash ?? value.start, lead: dash === undefined ? value.start : dash + 1, key: null, value }
        })
    const flow = node.flow === true
    if (token?.type === "flow-collection") noteUnclosed(start, end)
    const last = flow ? end : (entries.at(-1)?.value.end ?? end)
    return {
      kind: isMap(node) ? "map" : "list",
      start,
      end: last,
      anchor,
      tagged,
      flow,
      indent: token?.indent ?? 0,
      entries
    }
  }

  const root = convert(contents, 0)
  return { root, unclosedAt }
}

// The failsafe schema keeps `007` and `no` as written. The parser's own duplicate check takes quadratic time.
const composing = { schema: "failsafe", merge: false, uniqueKeys: false, keepSourceTokens: true } as const

export const parseYamlPiece = (text: string): Parsed => {
  const parser = new Parser()
  const tokens: Array<CST.Token> = []
  let overflow: SyntaxProblem | undefined
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token)
    // The stack also holds the document and a scalar. Stopping here keeps the recursive steps from overflowing.
    if (parser.stack.length > limits.yamlNesting + 2) {
      overflow = tooDeep(parser.offset - 1)
      break
    }
  }
  tokens.push(...parser.end())
  const [document, ...others] = new Composer(composing).compose(tokens, true, text.length)
  const { root, unclosedAt } = simplify(text, document?.contents ?? null)
  if (overflow) return { root, problem: overflow }
  const error = document?.errors[0]
  if (error !== undefined) return { root, problem: explain(error, unclosedAt) }
  const second = others.find(({ contents }) => contents !== null && contents.range[1] > contents.range[0])
  const problem = second && {
    offset: second.range[0],
    rule: "yaml_multiple_documents",
    message: "A second YAML document starts here, and a ledger is one document.",
    repair: "Remove the --- or ... line and join the two, or move the second to its own file."
  }
  return { root, problem }
}
