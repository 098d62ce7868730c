// Which column of a table holds which field, and whether the table lists work at all.
import * as Either from "effect/Either"
import type { Diagnostic } from "../../../../services/domain/sources/facts.ts"
import { MappableField, type SourceOptions } from "../../../../services/domain/sources/manifest.ts"
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import { leadingMark } from "../items/titles.ts"
import type { Row } from "../syntax/blocks.ts"
import { isBlank, nameOf, withoutCodeMarks } from "../syntax/text.ts"

const names = (list: string) => list.split(",")

/** Folded by `nameOf`, best first. */
const aliases: Record<MappableField, ReadonlyArray<string>> = {
  id: names(
    "id,task id,key,external key,work id,item id,issue id,story id,ticket id,编号,任务编号,任务id,編號,任務編號"
  ),
  title: names(
    "title,task,task name,task title,work item,work,item,action item,todo,to do,user story,story,feature," +
      "task description,任务,任务名称,任务名,标题,工作项,工作,功能,名称,事项,任务描述,任务内容,工作内容,功能点,任務,標題"
  ),
  status: names(
    "status,state,task status,current status,progress,done,状态,当前状态,任务状态,完成状态,完成情况,进度,狀態,進度"
  ),
  owner: names("owner,assignee,assigned to,assigned,responsible,who,负责人,执行者,owner角色,责任人,执行人,負責人"),
  priority: names("priority,prio,pri,优先级,優先級"),
  next_action: names("next action,next step,next steps,next,下一步,后续动作,下一动作,当前证据下一动作"),
  acceptance: names(
    "acceptance,acceptance criteria,criteria,success criteria,conditions of satisfaction,definition of done," +
      "done when,exit criteria,dod,ac,验收,验收标准,验收条件,完成标准,完成硬门槛,驗收標準"
  ),
  depends_on: names(
    "depends on,depends,dependencies,dependency,deps,blocked by,prerequisites,prerequisite,prereqs,requires,after,前置条件,依赖任务,依赖关系,依赖,依赖项,前置,前置任务,前置依赖,依賴"
  ),
  goal: names("goal,goals,目标,关联目标"),
  kind: names("kind,type,类型"),
  required: names("required,必需"),
  summary: names("summary,description,details,notes,note,描述,说明,备注"),
  blocker: names("blocker,blockers,blocked reason,阻塞原因"),
  milestone: names("milestone,里程碑"),
  tags: names("tags,labels,标签"),
  paths: names("paths,path,files,file,路径,文件")
}

/** Titles only beside a status column. */
const looseTitles = names(
  "name,topic,subject,action,issue,bug,finding,problem,requirement,deliverable,activity,description,summary,what," +
    "plan,spec,step,ticket,epic,change,fix,tasks,问题,需求,主题,内容,项目,描述,计划,步骤,子任务,说明"
)
/** These head overviews of work that is listed elsewhere, as often as the work itself. */
const overviewTitles = names("component,module,phase,milestone,area,scope,workstream,goal,模块,组件,阶段,里程碑,目标")
/** These hold a number in some files and the title in others. */
const numberedNames = names(
  "#,no,nr,num,number,ref,序号,plan,task,item,issue,ticket,story,step,spec,pbi,epic,任务,步骤,计划"
)
const planningFields = ["owner", "depends_on", "acceptance", "next_action"] as const

const looksLikeId = (cell: string) =>
  /^(?:#|[A-Za-z]{1,12}[-_]?){0,3}\d[\w.-]*$/.test(withoutCodeMarks(cell).replace(leadingMark, "").replaceAll("~~", ""))

export const fieldNamed = (name: string, fieldMap: SourceOptions["field_map"] = {}) =>
  MappableField.literals.find((field) => nameOf(fieldMap[field] ?? "") === name && name !== "") ??
  MappableField.literals.find((field) => aliases[field].includes(name))

export interface Columns {
  readonly fields: ReadonlyMap<MappableField, number>
  /** A column of row numbers, which stand in for IDs. */
  readonly label: number | undefined
  /** `possible` tables count only in a file that lists no other work. */
  readonly verdict: "work" | "possible" | "untitled" | "unrelated"
}

const mappedColumns = (header: Row, fieldMap: SourceOptions["field_map"] = {}) => {
  const fields = new Map<MappableField, number>()
  const columnNamed = (name: string) =>
    header.cells.findIndex((cell) => cell === name || (nameOf(name) !== "" && nameOf(cell) === nameOf(name)))
  for (const field of MappableField.literals) {
    const name = fieldMap[field]
    const column = name === undefined ? -1 : columnNamed(name)
    if (column >= 0) fields.set(field, column)
  }
  const taken = [...fields.values()]
  const twice = [...fields.keys()].find((field) => columnNamed(field) >= 0 && !taken.includes(columnNamed(field)))
  if (twice === undefined) return Either.right(fields)
  return Either.left<Diagnostic>({
    rule: "field_conflict",
    message: `This table has both "${twice}" and "${fieldMap[twice]}", which field_map reads as ${twice}.`,
    repair: `Rename one of the columns, or remove ${twice} from field_map.`,
    line: header.line
  })
}

/** How many rows show what a column holds. */
export const sampledRows = 50

export const readColumns = (header: Row, rows: ReadonlyArray<Row>, options: SourceOptions) =>
  Either.map(mappedColumns(header, options.field_map), (fields): Columns => {
    const headers = header.cells.map(nameOf)
    const sample = rows.filter((row) => !row.divider).slice(0, sampledRows)
    const mostly = (column: number, test: (cell: string) => boolean) => {
      const cells = sample.map((row) => row.cells[column] ?? "").filter((cell) => !isBlank(cell))
      return cells.filter(test).length * 2 > cells.length
    }
    const isFree = (column: number) => ![...fields.values()].includes(column)
    const find = (wanted: ReadonlyArray<string>, test = (_column: number) => true) =>
      wanted
        .map((name) => headers.findIndex((found, at) => found === name && isFree(at) && test(at)))
        .find((at) => at >= 0)
    const findBy = (test: (name: string, column: number) => boolean) => {
      const column = headers.findIndex((name, at) => isFree(at) && test(name, at))
      return column >= 0 ? column : undefined
    }
    const assign = (field: MappableField, column: number | undefined) => {
      if (column === undefined || fields.has(field)) return false
      fields.set(field, column)
      return true
    }
    const holdsWords = (column: number) => !mostly(column, looksLikeId)
    const holdsStatus = (column: number) => mostly(column, (cell) => readStatus(cell, options.status_map) !== "unknown")
    const holdsBoxes = (column: number) => mostly(column, (cell) => /^\[.?\]$/.test(cell))
    const titleIsMapped = fields.has("title")

    assign("id", find(aliases.id) ?? findBy((name, at) => at === 0 && /\sid$|编号$/.test(name)))
    assign(
      "status",
      find(aliases.status, (at) => !mostly(at, (cell) => /^[\d\s%/]+$/.test(cell)))
    )
    assign(
      "status",
      findBy((name, at) => holdsBoxes(at) || (/^$|\bstatus\b|状态|^complete|完成$/.test(name) && holdsStatus(at)))
    )
    const plainTitle = titleIsMapped || assign("title", find(aliases.title, holdsWords))
    const looseTitle =
      assign("title", find(looseTitles, holdsWords)) ||
      assign(
        "title",
        findBy(
          (name, at) => holdsWords(at) && name.split(" ").some((word) => /^(?:title|task|item|feature)$/.test(word))
        )
      )
    const numberAsTitle = !plainTitle && !looseTitle && assign("title", find(aliases.title))
    // `Status | Description` explains the status words, unless something else is described.
    const explainsStatus =
      looseTitle &&
      (fields.get("status") ?? Infinity) < (fields.get("title") ?? 0) &&
      /description|说明|描述/.test(headers[fields.get("title") ?? 0] ?? "") &&
      !fields.has("id") &&
      find(numberedNames, (at) => !holdsWords(at)) === undefined
    if (explainsStatus) fields.delete("title")
    assign("title", find(overviewTitles))
    const label = fields.has("id") ? undefined : find(numberedNames, (at) => !holdsWords(at))
    for (const field of MappableField.literals) {
      if (field !== "id" && field !== "title" && field !== "status") assign(field, find(aliases[field]))
    }

    const namesBoth = fields.has("title") && fields.has("status")
    // Where no header says so, the cells do. Several columns of ticks are a matrix.
    const stating = headers.flatMap((_, at) => (isFree(at) && at !== label && holdsStatus(at) ? at : []))
    const statusIsGuessed = stating.length === 1 && assign("status", stating[0])
    const isNumbered = fields.has("id") || label !== undefined
    if (fields.has("status") && (isNumbered || fields.get("status") !== 0 || headers.length > 2) && !explainsStatus) {
      // A column whose words repeat holds a category.
      const holdsTitles = (at: number) =>
        at !== label &&
        mostly(at, (cell) => /\p{L}{2}/u.test(cell) && !looksLikeId(cell)) &&
        new Set(sample.map((row) => row.cells[at])).size > sample.length * 0.7
      assign(
        "title",
        findBy((_, at) => holdsTitles(at))
      )
    }

    const title = fields.get("title")
    const status = fields.get("status")
    const ticked = (at = -1) => mostly(at, (cell) => /^(?:\[.?\]|[✅⬜☐☑🚧])/u.test(cell))
    const verdict = (): Columns["verdict"] => {
      if (title === undefined && fields.has("id") && fields.has("next_action") && status !== undefined)
        return "possible"
      if (title === undefined) return status === undefined ? "unrelated" : "untitled"
      if (status === undefined) {
        if (!plainTitle && !numberAsTitle)
          return ticked(fields.get("id") ?? label) ? "work" : isNumbered && looseTitle ? "untitled" : "unrelated"
        return titleIsMapped ||
          ticked(title) ||
          ticked(fields.get("id")) ||
          planningFields.some((field) => fields.has(field))
          ? "work"
          : "possible"
      }
      if (statusIsGuessed) return plainTitle && planningFields.some((field) => fields.has(field)) ? "work" : "possible"
      return namesBoth && (plainTitle || numberAsTitle || (looseTitle && !explainsStatus)) ? "work" : "possible"
    }
    return { fields, label, verdict: verdict() }
  })
