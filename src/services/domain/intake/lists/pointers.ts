// What a project's guides say about where its work is listed.
import { posix } from "node:path"
import { addTo, type List } from "./lists.ts"
import type { ListEvidence } from "./ranking.ts"

export const isGuide = (path: string) =>
  /^(?:(?:\.claude\/)?(?:agents?|claude|gemini)\.md|readme(?:[._-][\w-]+)?\.md|\.github\/copilot-instructions\.md)$/i.test(
    path
  )

export interface Guide {
  readonly path: string
  readonly text: string
}

const workWords =
  /\b(?:tasks?|to-?dos?|backlog|issues?|tickets?|next|queue|track\w*|progress|open|pending|priorit\w+|source of truth|canonical|current (?:plan|work|status)|active)\b|任务|任務|待办|进度|台账|下一步/i
const pastWords =
  /\b(?:historical|deprecated|archived|superseded|legacy|obsolete|do not use|don't use|no longer)\b|已废弃|历史/i

const toolNames: Partial<Record<List["adapter"], RegExp>> = {
  "beads-jsonl-v1": /\bbd (?:ready|create|list|sync)|\bbeads\b/i,
  "backlog-md-v1": /\bbacklog (?:task|board)|Backlog\.md/,
  "taskmaster-json-v1": /task[- ]?master/i
}

/** Gives the guides that name a list: by its path, by its folder if it has several files, or by its tool. */
export const pointersIn = (guides: ReadonlyArray<Guide>, paths: ReadonlyArray<string>) => {
  const nameCounts = new Map<string, number>()
  for (const name of paths.map((path) => posix.basename(path))) nameCounts.set(name, (nameCounts.get(name) ?? 0) + 1)
  const lines = guides.flatMap(({ path, text }) =>
    // What introduces a list of files speaks for each of them.
    text.split(/\n(?=\s*[^\s|*+\d-]|\*\*)/).flatMap((passage) => {
      const [lead = "", ...listed] = passage.trim().split("\n")
      const current = pastWords.test(lead) ? [] : [lead, ...listed].filter((line) => !pastWords.test(line))
      return current.map((line) => ({ guide: path, line }))
    })
  )
  const mentions = new Map<string, Array<(typeof lines)[number]>>()
  for (const at of lines) {
    for (const word of at.line.match(/[\p{L}\p{N}_./-]{4,}/gu) ?? []) {
      // Chinese text runs into a path without a space.
      const named = word.replace(/^\.?\/|\.+$/g, "").replace(/(?<=\.(?:md|ya?ml|jsonl?))\p{Script=Han}.*/u, "")
      for (const name of new Set([named, named.replace(/^\p{Script=Han}+(?=[\w.]+[/.])/u, "")])) {
        addTo(mentions, name, at)
      }
    }
  }

  return ({ path, adapter, isTool }: Pick<List, "path" | "adapter" | "isTool">): ListEvidence["pointers"] => {
    const isFile = !path.includes("*") && /\.\w+$/.test(posix.basename(path).slice(1))
    const folder = path.replace(/\/?[^/]*\*.*/, "")
    const name = posix.basename(path)
    const names = isFile
      ? [path, ...(nameCounts.get(name) === 1 ? [name] : [])]
      : [
          `${folder}/`,
          ...(/[./]/.test(folder) ? [folder] : []),
          ...(folder.split("/").length > 2 ? [`${posix.dirname(folder)}/`] : [])
        ]
    const tool = isTool ? toolNames[adapter] : undefined
    const byTool = tool ? lines.filter(({ line }) => tool.test(line)) : []
    return [...names.flatMap((it) => mentions.get(it) ?? []), ...byTool]
      .filter(({ guide }) => guide !== path && folder !== "docs")
      .map(({ guide, line }) => ({
        guide,
        aboutWork: workWords.test(line.replace(/[\w./-]+\.(?:md|ya?ml|jsonl?)\b/g, ""))
      }))
  }
}
