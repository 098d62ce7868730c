// The numbered names by which documents define things and tasks cite them: FR-003, US1, "Requirement 2.1".

/** Folded, so that `US-01` and "User Story 1" are equal. A bare number has the empty kind. */
export interface Label {
  readonly kind: string
  readonly number: string
}

const kindsInWords = {
  REQ: /^(?:requirements?|reqs?|requisitos?|需求|要件|要求|요구사항)$/i,
  US: /^(?:(?:user )?stor(?:y|ies)|用户故事|用戶故事)$/i,
  PROPERTY: /^(?:property|属性)$/i
}

const words = Object.values(kindsInWords)
  .map(({ source }) => source.slice(1, -1))
  .join("|")
const number = String.raw`\d{1,5}(?:\.\d{1,3}){0,3}[a-z]?(?![A-Za-z\d])`
const code = String.raw`[A-Z][A-Z\d]{0,11}(?:-[A-Z][A-Z\d]{0,11}){0,3}-|[A-Z]{1,5}`
const through = String.raw` ?(?:[-–—~～]|\.{2,3}|to|through|到|至) ?`

const labelOf = (kind: string, written: string): Label => ({
  kind: Object.entries(kindsInWords).find(([, names]) => names.test(kind))?.[0] ?? kind.replace(/-$/, ""),
  number: written.replace(/(?<!\d)0+(?=\d)/g, "")
})

export const labelKey = ({ kind, number }: Label) => `${kind}-${number}`

/** Splits 2.3 into "2." and 3. */
const lastPart = (dotted: string) => {
  const [, stem = "", last] = /^((?:\d+\.)*)(\d+)$/.exec(dotted) ?? []
  return { stem, last: Number(last) }
}

const longestRange = 30

const rangeOf = (first: Label, end: string | undefined): ReadonlyArray<Label> => {
  if (end === undefined) return [first]
  const final = labelOf(first.kind, end)
  const [from, to] = [lastPart(first.number), lastPart(final.number)]
  const length = to.last - from.last + 1
  // "1.1-3" leaves the stem out.
  if (![from.stem, ""].includes(to.stem) || !(length > 0 && length <= longestRange)) return [first, final]
  return Array.from({ length }, (_, at) => ({ kind: first.kind, number: `${from.stem}${from.last + at}` }))
}

const citedCode = new RegExp(String.raw`(?<![A-Za-z\d])(${code})(${number})(?:${through}\1?(${number}))?`, "g")
const numberOrRange = String.raw`(${number})(?:${through}(${number}))?`
const citedInWords = new RegExp(
  String.raw`(?<![A-Za-z])(${words})[*_: ：#]{0,6}((?:${numberOrRange}(?:\.[x*])?(?: ?[(（][^()（）\n]{0,80}[)）])?(?:[,，、;/&和 ]|and ){0,4})+)`,
  "gi"
)

/** In the order of the text. `P1` is left out, since it is a priority. */
export const labelsCitedIn = (text: string): ReadonlyArray<Label> => {
  const inWords = [...text.matchAll(citedInWords)].map(({ 1: kind = "", 2: list = "", index }) => ({
    index,
    labels: [...list.replace(/[(（].*?[)）]/g, " ").matchAll(new RegExp(numberOrRange, "g"))].flatMap(
      ([, first = "", end]) => rangeOf(labelOf(kind, first), end)
    )
  }))
  const asCodes = [...text.matchAll(citedCode)].map(({ 1: kind = "", 2: first = "", 3: end, index }) => ({
    index,
    labels: kind === "P" ? [] : rangeOf(labelOf(kind, first), end)
  }))
  return [...inWords, ...asCodes].sort((a, b) => a.index - b.index).flatMap(({ labels }) => labels)
}

const lineMarks = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?)?[^\p{L}\p{N}]*/u
const sectionNumber = /^\d+(?:\.\d+)*\.?\s+[*_`[]*/
const openingWords = new RegExp(String.raw`^(${words}) ?#?(${number})`, "i")
const openingCode = new RegExp(String.raw`^(${code}|)(${number})`)

/** The label that a heading, a list item, a table row or a paragraph opens with. */
export const labelDefinedBy = (line: string): Label | undefined => {
  const text = line
    .slice(0, 200)
    .replace(/<a\s[^>]*>|<\/a>/g, "")
    .replace(lineMarks, "")
  for (const opening of [text.replace(sectionNumber, ""), text]) {
    const [written = "", kind, found] = openingWords.exec(opening) ?? openingCode.exec(opening) ?? []
    if (kind === undefined || found === undefined || (kind === "" && opening !== text)) continue
    // "S3 storage" defines nothing, while "R3: Storage" does.
    if (kind.length !== 1 || /^\s*(?:[:：.)\]|*–—(（-]|$)/.test(opening.slice(written.length))) {
      return labelOf(kind, found)
    }
  }
  return undefined
}

/** Criterion 3 of requirement 2 is cited as 2.3. */
export const asCriterion = ({ kind, number }: Label) => {
  const { stem, last } = lastPart(number)
  return stem === "" ? undefined : { of: { kind, number: stem.slice(0, -1) }, position: last }
}

/** A document of requirements may number them in its own way, whatever the task calls them. */
export const requirementSpellings = (label: Label): ReadonlyArray<Label> =>
  ["REQ", "R"].includes(label.kind)
    ? [...new Set([label.kind, "REQ", "R", "FR", "US", ""])].map((kind) => ({ kind, number: label.number }))
    : [label]
