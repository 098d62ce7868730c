// The task's own detail in L1: what it cites, quoted, and the files around it, named.
import { someOf } from "../text/wording.ts"
import { bullet, labelled } from "./chunks.ts"
import { inSection, optionalChunk } from "./common-sections.ts"
import { isHostFile } from "./companions.ts"
import type { Quote, WorkDossier } from "./dossier.ts"

const quoteText = ({ kind, path, line, text, rest }: Quote) => {
  if (kind === "no_section") return `${path}: The linked section is not there.`
  if (kind === "withheld") return `${path}:${line}: Not quoted, since it may hold a secret.`
  return `${path}:${line}:\n${text}${rest === undefined ? "" : `\n[Continues at ${path}:${rest}]`}`
}

/** A file's opening says less about the work than a passage does, so it gives way to more. */
export const quoteChunks = ({ detail }: WorkDossier) =>
  detail.quotes.flatMap((quote) =>
    inSection("Cited by the work")(
      quote.kind === "no_section" ? quote.path : `${quote.path}:${quote.line}`,
      bullet(quoteText(quote)),
      optionalChunk(quote.kind === "opening" ? 52 : 28, "quote")
    )
  )

export const documentChunks = ({ detail }: WorkDossier) =>
  inSection("Current work")(
    "documents",
    detail.documents.length > 0 && labelled("Documents: ", someOf(detail.documents, 12)),
    optionalChunk(15, "document list")
  )

export const ruleFileChunks = ({ sources, detail }: WorkDossier) => {
  const chunk = inSection("Rules")
  const repeated = new Set(sources.filter(({ domain }) => domain === "rules").map(({ path }) => path))
  const paths = [...new Set([...sources.map(({ path }) => path).filter(isHostFile), ...detail.ruleFiles])].filter(
    (path) => !repeated.has(path)
  )
  const hostFiles = paths.filter(isHostFile)
  const others = paths.filter((path) => !isHostFile(path))
  const named = hostFiles.join(", ").replace(/, (?!.*, )/, " and ")
  return [
    ...chunk("host_files", hostFiles.length > 0 && bullet(`Follow ${named}, not repeated here.`)),
    ...chunk(
      "rule_files",
      others.length > 0 && bullet(`More rules, not repeated here: ${someOf(others, 24)}`),
      optionalChunk(15, "rule file list")
    )
  ]
}
