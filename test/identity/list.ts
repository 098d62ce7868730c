// A to-do list as its author knows it: every line belongs to a task with a number that the file never shows.
import { diffArrays } from "diff"

export interface Line {
  readonly task: number
  readonly title: string
  readonly section: string
  readonly number: number
  readonly ticked: boolean
}
export type List = ReadonlyArray<Line>

export const seededRandom = (seed: number) => {
  let state = Math.imul(seed, 0x9e3779b9)
  const below = (count: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return Math.floor((state / 2 ** 32) * count)
  }
  return {
    below,
    chance: (percent: number) => below(100) < percent,
    pick: <A>(all: ReadonlyArray<A>) => all[below(all.length)]
  }
}
export type Random = ReturnType<typeof seededRandom>

// The vocabulary is small on purpose: most titles share words, and some come up twice by chance.
const verbs = ["Add", "Fix", "Test", "Document", "Remove", "Translate"]
const things = ["tax", "receipt", "login", "basket", "invoice", "refund", "search", "coupon", "stock", "delivery"]
const parts = ["", "page", "export", "email", "report", "form"]
const details = ["on mobile", "for guests", "in Safari", "with retries", "step 1", "step 2"]
const adjectives = ["monthly", "new", "main"]
const remarks = ["(urgent)", "(see #12)", "@sam", "#later", "- ask Kim first"]
const synonyms = { Add: "Implement", Fix: "Repair", Test: "Check", Document: "Describe", Remove: "Drop" }
const sections = ["Till", "Web shop", "Back office"]

const spaced = (...words: ReadonlyArray<string>) => words.filter(Boolean).join(" ")

const freshTitle = ({ pick, chance }: Random) =>
  spaced(pick(verbs), pick(things), pick(parts), chance(30) ? pick(details) : "")

/** Every way to put in or take out a phrase, or to make a slip. The other words stay. */
const smallRewordings = (title: string) => {
  const remark = remarks.find((it) => title.endsWith(it)) ?? ""
  const bare = title.replace(remark, "").trim()
  const [verb, ...rest] = bare.split(" ")
  const without = (phrase: string) => spaced(...bare.replace(` ${phrase}`, "").split(" "))
  const reworded = [
    ...["the", ...adjectives].map((word) => (rest.includes(word) ? without(word) : spaced(verb, word, ...rest))),
    ...[...details, ...parts.slice(1)].map((it) => (bare.includes(it) ? without(it) : spaced(bare, it))),
    ...things.map((thing) => bare.replace(new RegExp(`${thing}s?`), (it) => (it === thing ? `${thing}s` : thing))),
    bare.replace(/receipt|recipt/, (it) => (it === "receipt" ? "recipt" : "receipt"))
  ]
  return [...reworded.map((it) => spaced(it, remark)), ...["", ...remarks].map((it) => spaced(bare, it))].filter(
    (it) => it !== title
  )
}

/** Another task whose title differs from this one's by a word or a phrase. */
const sisterTitle = (title: string, { pick }: Random) =>
  pick([
    title.replace(/^\S+/, pick(verbs)),
    title.replace(new RegExp(things.join("|")), pick(things)),
    /step \d/.test(title) ? title.replace(/(?<=step )\d/, (it) => `${+it + 1}`) : spaced(title, pick(details))
  ])

const rewording = (title: string, random: Random) => {
  const kind = random.below(10)
  if (kind < 2) return spaced(title.replace(/ [(@#-].*/, ""), random.pick(remarks))
  if (kind < 8) return random.pick(smallRewordings(title))
  return kind < 9 ? title.replace(/^\S+/, (verb) => synonyms[verb] ?? "Redo") : freshTitle(random)
}

/** `newTask` gives out the numbers of tasks. */
export const editsBy = (random: Random, newTask: () => number) => {
  const { below, pick, chance } = random
  const placed = (list: List, line: Line, at = below(list.length + 1)) =>
    list.toSpliced(at, 0, { ...line, section: pick(list.slice(Math.max(0, at - 1), at + 1))?.section ?? line.section })
  const renumber = (list: List) => {
    const restarts = chance(30)
    const firstOf = (section: string) => (restarts ? list.findIndex((it) => it.section === section) : 0)
    return list.map((line, at) => ({ ...line, number: at - firstOf(line.section) + 1 }))
  }
  const added = (list: List, line: Line, at?: number) =>
    placed(list, { ...line, task: newTask(), number: Math.max(0, ...list.map((it) => it.number)) + 1 }, at)

  const first = (): List => {
    const [size, used] = [8 + below(8), 1 + below(sections.length)]
    return Array.from({ length: size }, (_, at) => ({
      task: newTask(),
      title: freshTitle(random),
      section: sections[Math.floor((at * used) / size)],
      number: at + 1,
      ticked: false
    }))
  }
  const edits = {
    reword: (list: List, at: number) => list.with(at, { ...list[at], title: rewording(list[at].title, random) }),
    move: (list: List, at: number) => placed(list.toSpliced(at, 1), list[at]),
    insert: (list: List, at: number) => {
      const title = chance(30) ? sisterTitle(list[at].title, random) : freshTitle(random)
      return added(list, { ...list[at], title, ticked: false }, chance(30) ? at + 1 : undefined)
    },
    renumber,
    duplicate: (list: List, at: number) =>
      added(list, { ...list[at], ticked: list[at].ticked && chance(50) }, chance(50) ? at + 1 : undefined),
    delete: (list: List, at: number) => list.toSpliced(at, 1)
  }
  return { first, edits }
}

export const shapes = {
  checklist: { head: [], line: ({ title, ticked }: Line) => `- [${ticked ? "x" : " "}] ${title}` },
  "numbered list": {
    head: [],
    line: ({ title, ticked, number }: Line) => `- [${ticked ? "x" : " "}] ${number}. ${title}`
  },
  "numbered table": {
    head: ["| # | Task | Status |", "|---|---|---|"],
    line: ({ title, ticked, number }: Line) => `| ${number} | ${title} | ${ticked ? "done" : "todo"} |`
  }
}
export type Shape = keyof typeof shapes

/** The file, and the task on each of its lines. */
export const print = (shape: Shape, list: List) => {
  const rows: Array<string> = []
  const taskAt = new Map<number, number>()
  list.forEach((line, at) => {
    if (line.section !== list[at - 1]?.section) rows.push("", `## ${line.section}`, "", ...shapes[shape].head)
    taskAt.set(rows.push(shapes[shape].line(line)), line.task)
  })
  return { text: `${rows.join("\n")}\n`, taskAt }
}

/** How many edits lead from one list to the other. A title that is more than slightly reworded counts as two, and
 * a tick or a renumbering as a quarter, since they come with other edits. */
const editsBetween = (before: List, after: List, isNumbered: boolean) => {
  const earlier = new Map(before.map((line) => [line.task, line]))
  const kept = after.filter(({ task }) => earlier.has(task))
  const order = (list: List) =>
    list.flatMap(({ task, section }) => (kept.some((it) => it.task === task) ? `${task} ${section}` : []))
  const moves = diffArrays(order(before), order(after)).reduce((sum, it) => sum + (it.added ? it.count : 0), 0)
  const changes = kept.map(({ task, title, ticked }) => {
    const old = earlier.get(task)
    const wording = old.title === title ? 0 : smallRewordings(old.title).includes(title) ? 1 : 2
    return wording + (old.ticked === ticked ? 0 : ticked ? 1 / 4 : 1)
  })
  const renumbering = Number(isNumbered && kept.some(({ task, number }) => earlier.get(task).number !== number)) / 4
  return before.length + after.length - 2 * kept.length + moves + renumbering + changes.reduce((sum, it) => sum + it, 0)
}

/**
 * Whether the same file results from fewer edits if `task` stands on the line of `other`. To delete a task and paste
 * its copy elsewhere is to move it, for anyone who sees only the two files. A tie is no excuse: there AWR has to ask.
 */
export const looksTheSame = (shape: Shape, before: List, after: List, task: number, other: number) => {
  const swapped = (list: List, a: number, b: number) =>
    list.map((line) => ({ ...line, task: line.task === a ? b : line.task === b ? a : line.task }))
  // In either account, `other` may be on whichever remaining line suits it best.
  const fewest = (list: List) =>
    Math.min(
      ...[other, ...list.flatMap((line) => (line.task === task ? [] : line.task))].map((third) =>
        editsBetween(before, swapped(list, other, third), shape !== "checklist")
      )
    )
  return fewest(swapped(after, task, other)) < fewest(after)
}
