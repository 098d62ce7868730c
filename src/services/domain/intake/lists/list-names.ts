// What a file's or a folder's name says about the work in it.
import { posix } from "node:path"

/** `docs/ActiveTasks_v2.md` as "active tasks v2". */
export const wordsOfName = (path: string) =>
  posix
    .basename(path)
    .replace(/\.(?:md|markdown|ya?ml|jsonl?)$/i, "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .toLowerCase()
    .trim()

/** The name says that whatever the file lists is work. */
export const namesTasks = (path: string) =>
  /\b(?:to ?dos?|tasks?|tasklist|backlog|work ?items?|tickets?|kanban|action items|fix plan|next steps|features? list|sprint status)\b|待办|待辦|任务|任務|台账|台賬|待处理/.test(
    wordsOfName(path)
  )

/** The name is one that lists of work often have, and other documents too. */
export const namesPlanning = (path: string) =>
  namesTasks(path) ||
  /\b(?:ledger|roadmap|issues?|bugs|tracker|tracking|plans?|planning|progress|sprints?|milestones?|stories|epics?|board|queue|prd|features?)\b|计划|計劃|計畫|规划|进度|進度|清单|清單|路线图|事项|问题/.test(
    wordsOfName(path)
  )
