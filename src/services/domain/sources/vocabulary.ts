// The words people use for status and priority, in every ledger format.
import * as Struct from "effect/Struct"
import { lazy } from "../memo.ts"
import { shellWord } from "../text/wording.ts"
import type { Diagnostic, WorkStatus } from "./facts.ts"
import type { SourceOptions } from "./manifest.ts"

const statusWords: Record<Exclude<WorkStatus, "unknown">, string> = {
  draft: "draft,drafted,optional,proposal,proposed,idea,triage,needs triage,icebox,someday,草稿,草案,提议,待评估",
  planned:
    "planned,plan,todo,to do,pending,open,new,backlog,queued,scheduled,unstarted,not started,not yet started,not done," +
    "not yet,not implemented,not completed,not complete,incomplete,unfinished,reopened,upcoming,to be done,later,future,not begun,failing," +
    "待执行,待排期,已排期,待实施,未处理,未解决,待解决,新建,未做,尚未开始,待開發,待實作,待執行,未實作,規劃中," +
    "待开始,未开始,计划中,已计划,规划中,待办,待处理,待实现,待开发,待完成,待做,待修复,待启动,待设计,未完成,未实现," +
    "未启动,计划阶段,未开发,未修复,待開始,未開始,計劃中,待辦,待處理,未着手",
  ready:
    "ready,now,approved,ready for work,ready to implement,ready for implementation,ready for dev,ready for development,ready to start,next,up next,agreed,就绪,已就绪,可开始,就緒",
  claimed: "claimed,assigned,已认领,已领取,已分配",
  in_progress:
    "in progress,inprogress,contexted,doing,wip,started,active,ongoing,underway,working,running,implementing,in development," +
    "in dev,dev,development,in flight,review,in review,under review,needs review,code review,ready for review,pending review," +
    "awaiting review,ready to merge,testing,in testing,in test,qa,in qa,ready for qa,partial,partially done," +
    "partly done,partially complete,partially completed,partially implemented,mostly done,almost done," +
    "进行中,开发中,处理中,实现中,执行中,测试中,评审中,审核中,修复中,待评审,待审核,待验收,待测试,待验证,部分完成," +
    "实施中,正在进行,正在开发,联调中,部分完成,推进中,持续推进中,部分实现,基本完成,進行中,開發中,處理中",
  blocked:
    "blocked,on hold,hold,paused,waiting,stalled,stuck,deferred,postponed,parked,shelved,suspended,needs info," +
    "延期,已延期,推迟,延后,暫緩," +
    "阻塞,已阻塞,受阻,阻塞中,暂停,已暂停,搁置,已搁置,挂起,暂缓,等待中,暫停",
  completed:
    "completed,complete,done,closed,finished,resolved,fixed,merged,shipped,released,delivered,implemented,landed," +
    "verified,passing,deployed,已完工,已结束,已处理,已实施,已解決,已修復,已實作,已完成,完成,已关闭,已解决,已修复,已合并,已发布,已上线,已实现,已交付,已验收,已關閉,已解決,已實現,完了",
  cancelled:
    "cancelled,canceled,wontfix,wont fix,wont do,will not do,not planned,dropped,abandoned,rejected,removed," +
    "obsolete,superseded,withdrawn,duplicate,skipped,deprecated,wont implement,not needed,invalid,descoped,out of scope," +
    "已取消,取消,已放弃,放弃,已废弃,废弃,作废,已作废,不做,已拒绝,已廢棄"
}

const statusMarks: ReadonlyArray<readonly [RegExp, WorkStatus]> = [
  [/^(?:\[x\]|[✅✔✓☑☒]|:white_check_mark:|:heavy_check_mark:)/u, "completed"],
  [/^(?:\[ ?\]|[☐⬜🔲◻□📋📅⏳]|:white_large_square:)/u, "planned"],
  [/^(?:\[[-~/]\]|[🚧🔄🔨🏗]|:construction:)/u, "in_progress"],
  [/^(?:\[!\]|[⛔⏸🛑])/u, "blocked"]
]

const builtInWords = lazy(
  () =>
    new Map(
      Struct.keys(statusWords).flatMap((status) =>
        statusWords[status].split(",").map((word): [string, WorkStatus] => [word, status])
      )
    )
)

const fold = (text: string) => text.normalize("NFKC").trim().toLowerCase()

/** Splits `✅ **InProgress** (since May)` into the phrase `in progress` and the remark after it. */
const phraseOf = (raw: string) => {
  const text = fold(raw.replace(/([a-z])([A-Z])/g, "$1 $2"))
    .replace(/^[\s*`]*(?:\[.?\]|:\w+:)/, "")
    .replace(/[*`'’]/g, "")
    .replace(/_|(?<=[a-z])-(?=[a-z])/g, " ")
  const [lead = "", phrase = ""] = /^[^\p{L}\d]*([\p{L} ]*)/u.exec(text) ?? []
  return { phrase: phrase.trim().replace(/ +/g, " "), remark: text.slice(lead.length) }
}

const hedge =
  /^(?:\s*\?|[^\p{L}\d]*(?:(?:partial|partly|mostly|almost|except|but\b|not (?:yet|fully|really|\w+ed)\b|pending|awaiting|needs?\b|wont)|部分|基本|未|待|除))/u

/** Further into a remark, only words that say the work itself is unfinished count. */
const laterHedge =
  /\b(?:un(?:verified|tested|merged)|not (?:yet )?(?:verified|tested|merged)|(?:needs?|awaiting|pending) (?:\w+ )?(?:qa|review|test|verif|merge)|(?:qa|review|tests?|testing|verification|merge) (?:is |are |still )*(?:pending|needed|failing))|[待未](?:验证|测试|验收|合并)/

/** The status that a remark names outright, as in `Done / Blocked` or `Closed (duplicate)`. */
const secondStatus = (remark: string) => builtInWords().get(phraseOf(remark).phrase.replace(/^as /, ""))

/** Whether what follows a word like "done" takes it back: `done (partially)`, `done?`, `完成 60%`, `done (3/5)`. */
const takesBack = (remark: string) => {
  const [, part, whole = "100"] = /^\W*(\d+)\s*(?:%|(?:\/|of)\s*(\d+)(?![\d/]))/.exec(remark) ?? []
  return (
    hedge.test(remark) || laterHedge.test(remark.slice(0, 60)) || (part !== undefined && Number(part) < Number(whole))
  )
}

const mappedStatus = (raw: string, statusMap: SourceOptions["status_map"] = {}) => {
  const entries = Object.entries(statusMap)
  if (entries.length === 0) return undefined
  const exact = entries.find(([word]) => fold(word) === fold(raw))
  if (exact) return exact[1]
  const { phrase, remark } = phraseOf(raw)
  const decorated = entries.find(([word]) => {
    const mapped = phraseOf(word)
    return mapped.phrase === phrase && phrase !== "" && mapped.remark === ""
  })
  return decorated?.[1] === "completed" && takesBack(remark) ? "unknown" : decorated?.[1]
}

const meaningOf = (phrase: string) => {
  const words = builtInWords()
  const whole = words.get(phrase)
  if (whole) return whole
  // "merged to main" and "blocked by review" keep their first word's meaning; "done by Friday" is only a plan.
  const [, word = "", link] = /^(.+?) (in|on|at|to|into|via|with|by|for|until|since)(?: |$)/.exec(phrase) ?? []
  const status = words.get(word)
  return status === "completed" && link === "by" ? undefined : status
}

/** Anything doubtful is `unknown`, because a wrong `completed` would release the work that depends on it. */
export const readStatus = (raw: string, statusMap?: SourceOptions["status_map"]): WorkStatus => {
  const mapped = mappedStatus(raw, statusMap)
  if (mapped) return mapped
  const bare = fold(raw).replace(/^[*_`\s]+/, "")
  const plain = builtInWords().get(bare)
  if (plain) return plain
  if (bare.startsWith("~~")) return "unknown"
  const { phrase, remark } = phraseOf(raw)
  const marked = statusMarks.find(([mark]) => mark.test(bare))?.[1]
  const echoesTick = marked === "completed" && /^(?:pass|passed|ok|yes|通过|已通过)$/.test(phrase)
  const status = (phrase === "" || echoesTick ? marked : meaningOf(phrase)) ?? "unknown"
  if (status !== "completed") return status
  const second = secondStatus(remark)
  if (second === "cancelled" && phrase === "closed") return second
  if (second !== undefined && second !== status && /^\s*(?:[/→]|->)/.test(remark)) return "unknown"
  const contradicted = (marked ?? status) !== status || /^[❌✗✘🚫⚠?!¬]/u.test(bare)
  return contradicted || takesBack(remark) ? "unknown" : status
}

/** Blocked work waits for something. Deferred work was put aside, and its parts with it. */
export const isDeferral = (raw: string | null) =>
  /defer|postpone|hold|pause|park|shelve|suspend|暂停|搁置|挂起|暂缓|延期|推迟|暫停|暫緩|⏸/iu.test(raw ?? "")

export const unmappedStatus = (raw: string, line: number): Diagnostic => {
  const { phrase } = phraseOf(raw)
  // A mapped phrase covers all its decorated forms, so a long cell needs only its first words mapped.
  const shortened = raw.length > 30 && phrase !== "" && !builtInWords().has(phrase)
  const word = shortened ? phrase : raw.trim()
  return {
    rule: "work_status_unmapped",
    message: `The status "${word}" has no known meaning, so its work is not offered.`,
    repair:
      `Say what it means, for example: awr init --status-map ${shellWord(`${word}=planned`)}, ` +
      `or status_map = { ${JSON.stringify(word)} = "planned" } in this source's options in .awr/project.toml.`,
    line
  }
}

/** Each level ranks with the P number of its position. */
const priorityLevels = [
  /^(?:critical|urgent|blocker|highest|very high|紧急|緊急|最高|严重)/,
  /^(?:high|major|important|must|h$|高|重要)/,
  /^(?:medium|med\b|mid|normal|moderate|should|m$|中|普通|一般)/,
  /^(?:low(?!est)|minor|could|nice to have|l$|低)/,
  /^(?:lowest|very low|trivial|backlog|最低)/
]
const priorityColours = ["🔴", "🟠", "🟡", "🟢", "⚪"]
export const unrecognisedRank = 1e9
export const absentRank = unrecognisedRank + 1
/** Added to a rank, this puts it behind every priority. */
export const lateRank = absentRank + 1

/** Lower comes first. Unrecognised priorities follow every known one, and absent ones come last. */
export const priorityRank = (priority: string | null): number => {
  const text = fold(priority ?? "")
  if (/^[-–—]?$/.test(text)) return absentRank
  const word = text.replace(/^[^\p{L}\d]+|(?<![*_`])[*_`]+$/gu, "").replace(/[-_]/g, " ")
  const number = /^(?:p|priority)? ?(\d{1,9}(?:\.\d+)?)/.exec(word)?.[1]
  if (number !== undefined) return Number(number)
  const level = priorityLevels.findIndex((words) => words.test(word))
  const rank = level >= 0 ? level : priorityColours.findIndex((colour) => text.startsWith(colour))
  return rank >= 0 ? rank : unrecognisedRank
}
