// What the status of a decision means, however its author worded it.
import type { DecisionStatus } from "../../../../services/domain/sources/facts.ts"

const statusWords: ReadonlyArray<readonly [DecisionStatus, RegExp]> = [
  ["superseded", /^(?:(?:super[sc]eded|replaced)\b|已?被?(?:取代|替代)|已?被.{1,40}(?:取代|替代))/],
  ["deprecated", /^(?:(?:deprecated|obsolete|retired)\b|已?(?:弃用|废弃|棄用|廢棄))/],
  ["rejected", /^(?:(?:rejected|declined|withdrawn|abandoned|not accepted)\b|已?(?:拒绝|否决|拒絕|否決))/],
  [
    "proposed",
    /^(?:(?:proposed|proposal|draft|pending|(?:in|under) (?:review|discussion))\b|已?(?:提议|提議)|拟议|擬議|草案|草稿)/
  ],
  [
    "accepted",
    /^(?:(?:accepted|approved|adopted|decided|implemented|active)\b|已?(?:接受|采纳|通过|採納|通過|批准|实施|采用|确认)|承認済)/
  ]
]

const leadingStatus = (text: string) =>
  statusWords.find(([, words]) => words.test(text.toLowerCase().replace(/^\P{L}+/u, "")))?.[0] ?? "unknown"

export const decisionStatus = (raw: string): DecisionStatus => {
  // A template offers every choice.
  const offered = raw.split(/[|/]| or /).map(leadingStatus)
  if (new Set(offered.filter((status) => status !== "unknown")).size > 1) return "unknown"
  const [first = "unknown", ...later] = raw.split(/→|->|[,;(，；（]|\. | [-–—] /).map(leadingStatus)
  if (/→|->/.test(raw)) return leadingStatus(raw.split(/→|->/).at(-1) ?? "")
  if (first === "accepted" && later.includes("superseded") && !/part/i.test(raw)) return "superseded"
  return first === "unknown" ? leadingStatus(raw) : first
}
