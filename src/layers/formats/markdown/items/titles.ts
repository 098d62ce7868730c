// What people put around a title: a number before it, a status beside it, and what it waits for.
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import { nameOf } from "../syntax/text.ts"

// Each form is one that prose does not start with: "S3 bucket", "3 retries" and "P1: crash" have no number.
const numberForms = [
  /^(?:(?:task|step|任务) ?)?(\d+(?:\.\d+)+[a-z]?)[.:：)]?\s/i,
  /^(?:(?:task|step|任务) ?)?(\d+[a-z]?)(?:[.:)]\s|[、：])/i,
  /^[[`]?(T\d+(?:[.-]\d+)*[a-z]?|[A-Z]{1,8}0\d+[a-z]?|[A-Z]\d+(?:\.\d+)+)[\]`]?(?:[.:]?\s|：)/,
  /^[[`]?(?!(?:UTF|SHA|AES|RSA|ISO|RFC|GPT|CVE|PEP|ADR|HTTP|TLS|BSD|GPL)-)([A-Z][A-Z\d]*(?:-[A-Z]+)*-\d+(?:\.\d+)*[a-z]?)[\]`]?(?:[.:]?\s|：)/,
  /^(?!P\d)([A-Z]\d{1,3}[a-z]?)(?:[.:]\s|：)/
]

/** In a heading these cannot be the start of a sentence either. */
const headingForms = [
  ...numberForms,
  /^(?:(?:task|issue|story|bug|ticket|item|任务|任務|问题) ?#?|#)([A-Z]?\d+(?:[.-]\d+)*[a-z]?)(?:[.:)]?\s|[、：])/i,
  /^(?!P\d\b)\[?([A-Z]{1,4}-?\d+(?:[.-][A-Z]?\d+)*[a-z]?)(?:\]\s|\s[-–—·]\s|[.:]\s|：)/
]

const splitBy = (forms: ReadonlyArray<RegExp>) => (text: string) => {
  for (const form of forms) {
    const [prefix, label] = form.exec(text) ?? []
    if (prefix !== undefined && label !== undefined)
      return { label, rest: text.slice(prefix.length).replace(/^\s*(?:[-–—] )?/, "") }
  }
  return { label: null, rest: text }
}

export const splitNumber = splitBy(numberForms)
export const splitHeadingNumber = splitBy(headingForms)

export const leadingMark = /^(\[.?\]|[^\p{L}\p{N}\p{P}\s`~]\uFE0F?)\s*(?=\S)/u

/** As a status column's value these are states. Anywhere else they are as often a topic. */
const topics =
  /^(?:optional|plan|new|review|code review|testing|qa|dev|development|idea|draft|release|duplicate|running|working)\b/

const isState = (text: string) => text.length <= 60 && readStatus(text) !== "unknown" && !topics.test(nameOf(text))

const statusPlaces = [
  /^(?<status>\[.?\]|[^\p{L}\p{N}\p{P}\s`~]\uFE0F?)\s*(?<title>\S.*)$/u,
  /^[[(（【](?<status>[^\])）】]+)[\])）】]:?\s*(?<title>\S.*)$/,
  /^(?<status>[A-Z ]{3,12}|已?[\p{Script=Han}]{2,3})(?:[:：]| [-–—] )\s*(?<title>\S.*)$/u,
  /^(?<title>.+?)\s*[[(（【](?:[\d-]+, )?(?<status>[^[(（【]+)[\])）】]$/,
  /^(?<title>.+?)\s*(?:[-–—] )?(?<status>\p{Extended_Pictographic}.{0,40})$/u,
  /^(?<title>.+)\s[-–—|]+\s(?<status>.+)$/,
  /^(?<title>.+?)\s[-–—]+\s(?<status>[A-Z]{4,10})\s*[(.:]/
]

/** The title without the status that stands beside it, as in `✅ Parse`, `Parse (done)` or `~~Parse~~`. */
export const splitStatus = (text: string): { readonly title: string; readonly status?: string } => {
  const struck = /^~~(.+?)~~/.exec(text)?.[1]
  const plain = struck === undefined ? text : text.replaceAll("~~", "")
  for (const place of statusPlaces) {
    const { title, status } = place.exec(plain)?.groups ?? {}
    if (title !== undefined && status !== undefined && isState(status))
      return { title: splitStatus(title).title, status }
  }
  return struck === undefined ? { title: text } : { title: struck, status: "done" }
}

/** The status that a heading such as "Done" or "Open issues (3)" gives to what stands under it. */
export const statusNamed = (heading: string) => {
  const name = nameOf(heading)
    .replace(
      /^[\d ]+|^(?:recently|currently) |(?: (?:tasks?|items?|issues?|work|bugs?|features?|list)|的?(?:任务|事项|问题|功能|项))$/g,
      ""
    )
    .replace(/^todos$/, "todo")
  return isState(name) && !/ (?:in|on|at|to|into|via|with|by|for|until|since) /.test(name) ? name : undefined
}

/** The nearest of these headings, which are outermost first, to give a status. */
export const statusUnder = (headings: ReadonlyArray<string>) =>
  headings
    .map((heading) => statusNamed(heading) ?? splitStatus(heading).status)
    .findLast((status) => status !== undefined)

export const isOptional = (title: string) =>
  /[([（【]\s*(?:optional|stretch(?: goal)?|nice[ -]to[ -]have|可选|可選)\s*[)\]）】]|^(?:optional|可选|可選)\s*[:：]/i.test(
    title
  )

const clause = String.raw`((?:[^()（）[\]【】{}|;；.。]|\.(?=\S)|[(（][^()（）]*[)）])+)`
// Outside brackets the words may be part of the title, as in "Fix uploads blocked by 403".
const setApart = String.raw`(?<=(?:[([{（【\x60.。;；，,—–|]|\s-)\s*)`

const statedDependency = new RegExp(
  String.raw`${setApart}(?:(?:depends|dependent) (?:up)?on\b|blocked[ -]by\b|(?:depends(?:_on)?|deps?|dependenc(?:y|ies)|prereq\w*)(?=[:：])|依[赖賴][于於]?|前置(?:任[务務]|依[赖賴]|条件)?(?=[:： ]))[:：]?\s*${clause}`,
  "i"
)
const impliedDependency = new RegExp(
  String.raw`(?:${setApart}(?:after|requires|needs|depends|deps?|waits? (?:for|on)|需先完成|需要|先完成|等待)[:：]?|←|<-|⬅\uFE0F?|⛓\uFE0F?)\s*${clause}`,
  "i"
)

/** "(after 3 retries)" is prose, so only keys may follow such a word. */
const holdsOnlyKeys = (text: string) =>
  text
    .replace(/\b(?:tasks?|and|to|through)\b|任务|完成后?/gi, " ")
    .split(/[\s,，、&+`]+/)
    .every((word) => /^(?:#?[A-Z-]*\d[\w.–—~-]*)?$/.test(word))

/** The words that name what a title waits for, and the title up to them. They may still prove to be prose. */
export const splitDependencies = (text: string) => {
  const implied = impliedDependency.exec(text)
  const found =
    statedDependency.exec(text) ??
    (/^T\d+\b/.test(implied?.[1] ?? "") || holdsOnlyKeys(implied?.[1] ?? "") ? implied : null)
  const names = found?.[1]?.replace(/[(（][^()（）]*[)）]/g, (aside) => (/optional|soft/i.test(aside) ? aside : ""))
  return { names, before: text.slice(0, found?.index).replace(/[\s([{（【`.;；，,—–|-]+$/, "") }
}
