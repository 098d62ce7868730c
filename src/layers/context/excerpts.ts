// Turns the passages that were found into quotes: none twice, and none that may hold a secret.
import type { Quote } from "../../services/domain/context/dossier.ts"
import { findSecrets } from "../../services/domain/secrets/screen.ts"
import type { CitedDocument } from "./documents.ts"
import type { Passage, Range } from "./passages.ts"

export interface Found {
  readonly kind: Exclude<Quote["kind"], "withheld">
  readonly document: CitedDocument
  readonly passage: Passage
  /** Lines to leave out. */
  readonly comments: ReadonlyArray<Range>
}

/** In bytes, which follow tokens in any script more closely than characters do. */
const longest = { passage: 3200, opening: 1200, no_section: 0 }

const numbersIn = ({ line, endLine }: Range) => Array.from({ length: endLine - line + 1 }, (_, at) => line + at)

/** Cuts between lines, unless that would leave much of the room unused. */
const clip = (lines: ReadonlyArray<{ readonly line: number; readonly text: string }>, bytes: number) => {
  const shown: Array<string> = []
  let room = bytes
  for (const { line, text } of lines) {
    const encoded = Buffer.from(text)
    if (encoded.length > room) {
      // Streaming holds back half a character instead of garbling it.
      const start = new TextDecoder().decode(encoded.subarray(0, Math.max(room, 0)), { stream: true })
      return { shown: room > bytes / 4 ? [...shown, `${start}…`] : shown, rest: line }
    }
    shown.push(text)
    room -= encoded.length + 1
  }
  return { shown, rest: undefined }
}

const quoteOf = ({ kind, document, passage, comments }: Found, more: ReadonlyArray<Passage>, budget: number): Quote => {
  const hidden = new Set(comments.flatMap(numbersIn))
  const lines = [...new Set([...(passage.lead ? [passage.lead] : []), passage, ...more].flatMap(numbersIn))]
    .sort((a, b) => a - b)
    .map((line) => ({ line, text: document.lines[line - 1]?.trimEnd() ?? "" }))
    .filter(({ line, text }) => !hidden.has(line) && !/^(?:-{3,})?$/.test(text))
  // As many bytes as the budget has tokens are about a quarter of it.
  const { shown, rest } = clip(lines, Math.min(longest[kind], budget))
  // Whole lines are screened, since half a secret may no longer look like one.
  const screened = lines.slice(0, shown.length).map(({ text }) => text)
  const place = { path: document.path, line: Math.min(passage.line, ...more.map(({ line }) => line)) }
  return findSecrets(screened.join("\n")).length > 0
    ? { ...place, kind: "withheld", text: "", rest: undefined }
    : { ...place, kind, text: shown.join("\n"), rest }
}

/** Passages with one lead make one quote, as the cited criteria of a requirement do. */
export const quotesOf = (all: ReadonlyArray<Found>, budget: number): ReadonlyArray<Quote> => {
  const quoted = new Set(all.filter(({ kind }) => kind === "passage").map(({ document }) => document.path))
  const groups = new Map<string, { readonly first: Found; readonly more: Array<Passage> }>()
  for (const found of all) {
    const { kind, document, passage } = found
    if (kind === "opening" && quoted.has(document.path)) continue
    const key = `${kind} ${document.path}:${(passage.lead ?? passage).line}`
    const group = groups.get(key)
    if (group) group.more.push(passage)
    else groups.set(key, { first: found, more: [] })
  }
  return [...groups.values()].map(({ first, more }) => quoteOf(first, more, budget))
}
