import { hashOf } from "../hash.ts"
import { foldedTitle } from "../identity/likeness.ts"
import { withholdCredentials } from "../secrets/screen.ts"
import type { WorkFact } from "../sources/facts.ts"
import { manifestPath } from "../sources/manifest.ts"
import { clip } from "../text/wording.ts"
import type { Concern } from "./proof.ts"
import { ConcernKind, weakenings, type VerifySettings } from "./settings.ts"
import type { KindedFinding } from "./test-concerns.ts"

const plain = (text: string) => text.normalize("NFC").replace(/\s+/g, " ").trim().toLowerCase()

type Terms = Pick<WorkFact, "title" | "acceptance">

/** Tags, mentions and dates come and go on a task's line. Any other word, even an added one, may turn its meaning. */
const wordsOfTitle = (title: string) => foldedTitle(title.replace(/(?<!\S)[#@]\S+|\d{4}-\d\d-\d\d/g, " "))

/** The old wording of each criterion that is gone. Where there were none, the title stood in. */
export const criteriaFindings = (was: Terms, is: Terms): ReadonlyArray<KindedFinding> =>
  (was.acceptance.length > 0
    ? was.acceptance.filter((old) => !is.acceptance.some((now) => plain(now) === plain(old)))
    : [was.title].filter((title) => wordsOfTitle(title) !== wordsOfTitle(is.title))
  ).map((text) => ({ kind: "criteria_changed", path: null, text }))

export const settingsFindings = (
  was: VerifySettings | null | undefined,
  is: VerifySettings | null | undefined
): ReadonlyArray<KindedFinding> =>
  weakenings(was, is).map((text) => ({ kind: "checks_changed", path: manifestPath, text }))

/** A finding quotes the user's files, and goes in a committed one. */
export const findingText = (text: string) => clip(withholdCredentials(text), 300)

const mostFindings = 50

export const concernsOf = (
  findings: ReadonlyArray<KindedFinding>,
  holding: ReadonlyArray<ConcernKind>
): ReadonlyArray<Concern> =>
  ConcernKind.literals.flatMap((kind) => {
    const own = [...new Map(findings.filter((finding) => finding.kind === kind).map((it) => [hashOf(it), it])).values()]
    if (own.length === 0) return []
    return {
      kind,
      files: [...new Set(own.flatMap(({ path }) => path ?? []))],
      findings: own.slice(0, mostFindings).map(({ kind, text, ...place }) => ({ ...place, text: findingText(text) })),
      holds: holding.includes(kind)
    }
  })
