// The secret boundary. A finding gives a place and a category, and never the text.
import type { Diagnostic, SecretCategory } from "../sources/facts.ts"
import { credentialDetectors, type Detector } from "./credentials.ts"
import { reviewableDetectors } from "./reviewable.ts"

/** Raising it voids every review. Detectors that only find less need no new version: see `stillApproves`. */
export const policyVersion = 1

export interface Finding {
  readonly category: SecretCategory
  readonly signature: string
  readonly line: number
  readonly column: number
}

/** Undoes the ways of writing a secret that a reader would see through. Line breaks stay where they are. */
const folded = (text: string) =>
  text
    .replace(/\\(?:u([0-9a-fA-F]{4})|[nrt])/g, (_, hex?: string) =>
      hex ? String.fromCharCode(Math.max(32, Number.parseInt(hex, 16))) : "  "
    )
    .replace(
      /[\u00AD\u180E\u200B-\u200F\u202A-\u202E\u2060-\u206F\uFEFF\uFF01-\uFF5E]|\u034F|[\uFE00-\uFE0F]/g,
      (odd) => (odd > "\uFF00" ? String.fromCharCode(odd.charCodeAt(0) - 0xfee0) : "")
    )

/** What every detector of a category needs. Most text has none of it, and is then passed after one scan. */
const signs: Record<SecretCategory, RegExp> = {
  credential:
    /sk-|k_live_|gh[pousr]_|github_pat_|glpat-|npm_|xox[baprs]-|AKIA|ASIA|AIza|eyJ|-----BEGIN|:\/\/[^\s/@]{0,513}@|basic |bearer /i,
  environment_dump: /[A-Z0-9_]{2}(=|: )/,
  labelled_value: /key|secret|token|pass[wp]|authorization|密码|口令|令牌|密钥/i,
  private_prompt: /prompt|提示/i
}

const matchesOf = (text: string, { pattern, confirm }: Detector) =>
  [...text.matchAll(pattern)].filter((match) => confirm?.(match.at(-1) ?? "", match) ?? true)

const find = (
  original: string,
  groups: Partial<Record<SecretCategory, ReadonlyArray<Detector>>>
): ReadonlyArray<Finding> => {
  const text = folded(original)
  const hits = (Object.keys(groups) as Array<SecretCategory>)
    .filter((category) => signs[category].test(text))
    .flatMap((category) =>
      (groups[category] ?? []).flatMap((detector) =>
        matchesOf(text, detector).map(({ index }) => ({
          category,
          signature: detector.signature,
          index,
          line: 0,
          column: 0
        }))
      )
    )
  let [line, lineStart, lineEnd] = [1, 0, text.indexOf("\n")]
  for (const hit of hits.toSorted((a, b) => a.index - b.index)) {
    for (; lineEnd !== -1 && lineEnd < hit.index; lineEnd = text.indexOf("\n", lineStart))
      [line, lineStart] = [line + 1, lineEnd + 1]
    Object.assign(hit, { line, column: hit.index - lineStart + 1 })
  }
  // The first detector to match on a line speaks for it.
  const byLine = new Map(hits.toReversed().map(({ index, ...finding }) => [finding.line, finding]))
  return [...byLine.values()].sort((a, b) => a.line - b.line)
}

export const findCredentials = (text: string) => find(text, { credential: credentialDetectors })

export const findSecrets = (text: string) => find(text, { credential: credentialDetectors, ...reviewableDetectors })

/** The one that matters most: a credential, if there is any. */
export const gravest = (findings: ReadonlyArray<Finding>) =>
  findings.find(({ category }) => category === "credential") ?? findings[0]

export const describeFinding = ({ category, signature }: Pick<Finding, "category" | "signature">) =>
  category === "credential" ? `a credential (${signature})` : `what may be a secret (${category})`

/** `review` is the way to have a doubtful value approved, where there is one. */
export const secretFault = ({ line, column, ...finding }: Finding, review?: string): Diagnostic => ({
  rule: finding.category === "credential" ? "credential" : "content_review_required",
  category: finding.category,
  message: `This line holds ${describeFinding(finding)}.`,
  repair: `Replace it with \${NAME} or [redacted]${finding.category === "credential" ? ", and revoke it." : review ? `. If it is public: ${review}` : "."}`,
  line,
  column
})

/** The text without its credentials. Text that holds none comes back as it was. */
export const withholdCredentials = (original: string) =>
  findCredentials(original).length === 0
    ? original
    : credentialDetectors.reduce(
        (text, detector) =>
          matchesOf(text, detector).reduce(
            (rest, [match]) => rest.replace(match, match.startsWith("://") ? "://[withheld]@" : "[withheld]"),
            text
          ),
        folded(original)
      )

/** Every text in a JSON value, keys included, each beside the path that leads to it. */
export const textsIn = (
  value: unknown,
  path: ReadonlyArray<string> = []
): ReadonlyArray<readonly [path: ReadonlyArray<string>, text: string]> => {
  if (typeof value === "string") return [[path, value]]
  if (typeof value !== "object" || value === null) return []
  return Object.entries(value).flatMap(([key, inner]) => [[path, key] as const, ...textsIn(inner, [...path, key])])
}
