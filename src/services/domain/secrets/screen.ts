// The secret boundary. A finding gives a place and a category, and never the text.
import { credentialDetectors, type Detector } from "./credentials.ts"

export interface Finding {
  readonly category: "credential"
  readonly signature: string
  readonly line: number
  readonly column: number
}

/** Undoes the ways of writing a secret that a reader would see through. Line breaks stay where they are. */
const folded = (text: string) =>
  text
    .replace(/\\u([0-9a-f]{4})/gi, (_, hex: string) => String.fromCharCode(Math.max(32, Number.parseInt(hex, 16))))
    .replace(/[\uFF01-\uFF5E]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0))
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")

const matchesOf = (text: string, { pattern, confirm }: Detector) =>
  [...text.matchAll(pattern)].filter((match) => confirm?.(match.at(-1) ?? "", match) ?? true)

export const findCredentials = (original: string): ReadonlyArray<Finding> => {
  const text = folded(original)
  const hits = credentialDetectors.flatMap((detector) =>
    matchesOf(text, detector).map(({ index }) => ({ index, detector }))
  )
  let [line, lineStart] = [1, 0]
  return hits
    .sort((a, b) => a.index - b.index)
    .map(({ index, detector }) => {
      for (let end; (end = text.indexOf("\n", lineStart)) !== -1 && end < index; lineStart = end + 1) line += 1
      return { category: "credential", signature: detector.signature, line, column: index - lineStart + 1 }
    })
}

/** The text without its credentials. Text that holds none comes back as it was. */
export const withholdCredentials = (original: string) =>
  findCredentials(original).length === 0
    ? original
    : credentialDetectors.reduce(
        (text, detector) =>
          matchesOf(text, detector).reduce(
            (rest, match) =>
              rest.replace(match[0], () => (match[0].startsWith("://") ? "://[withheld]@" : "[withheld]")),
            text
          ),
        folded(original)
      )
