// Edits a list at random between commands, and judges where each history is afterwards.
import { setImmediate } from "node:timers/promises"
import { editsBy, type List, looksTheSame, print, seededRandom, type Shape, shapes } from "./list.ts"

export type Standing = "held" | "parked" | "done"

/** AWR, or its rules alone. A history is named by the number of the task that it was begun on. */
export interface Follower {
  /** Runs a command on this file. */
  readonly read: (text: string) => Promise<void>
  /** The line that each history is on, and the open questions. */
  readonly look: () => Promise<{
    readonly lines: ReadonlyMap<number, number>
    readonly questions: ReadonlyArray<{ readonly line: number; readonly history: number }>
  }>
  readonly begin: (line: number, history: number, standing: Standing) => Promise<void>
  readonly answer: (line: number, as: "same" | "new") => Promise<void>
  readonly loseIndex: () => void
}

export const newTally = () => ({
  edits: 0,
  readings: 0,
  /** Readings that raised a question. */
  asking: 0,
  /** Readings at which a task with a history had another title, place or number, and what came of those. */
  changed: 0,
  followed: 0,
  asked: 0,
  /** Of those, the times when another item had the very same title. */
  askedOfTwins: 0,
  dropped: { held: 0, parked: 0, done: 0 },
  lookalikes: 0,
  wrong: [] as Array<string>,
  losses: [] as Array<string>
})
export type Tally = ReturnType<typeof newTally>

const hasTwin = (list: List, task: number) => {
  const { title } = list.find((line) => line.task === task)
  return list.some((line) => line.task !== task && line.title === title)
}

export const play = async (shape: Shape, seed: number, length: number, follower: Follower, tally: Tally) => {
  const random = seededRandom(seed)
  const { below, pick, chance } = random
  let tasks = 0
  const { first, edits } = editsBy(random, () => ++tasks)
  let list = first()
  /** `seen` is the list as it was when the history was last on its line. */
  const histories = new Map<number, { task: number; standing: Standing; seen: List; isPlaced: boolean }>()
  const raised = new Set<string>()
  const lineOf = (task: number) => [...print(shape, list).taskAt].find(([, it]) => it === task)?.[0]
  const hasHistory = (task: number) => [...histories.values()].some((it) => it.task === task)
  const neighbourhood = (within: List, task: number) => {
    const at = within.findIndex((line) => line.task === task)
    return `${print(shape, [within[at]]).text} below ${within[at - 1]?.task}`
  }

  const judge = async (story: string) => {
    const { lines, questions } = await follower.look()
    const { text, taskAt } = print(shape, list)
    for (const [name, history] of histories) {
      const { task, seen, isPlaced, standing } = history
      const [line, due] = [lines.get(name), lineOf(task)]
      const account = () =>
        `${shape}, seed ${seed}, after ${story}: the ${standing} history of "${seen.find((it) => it.task === task)?.title}" ` +
        `belongs on line ${due}, and is on line ${line}.\n${print(shape, seen).text}\nbecame\n${text}`
      if (line !== undefined && line !== due) {
        const other = taskAt.get(line)
        if (looksTheSame(shape, seen, list, task, other)) tally.lookalikes++
        else tally.wrong.push(account())
        // From here on the line is that task, so that one mistake counts once.
        for (const it of histories.values()) if (it.task === other) it.task = task
        history.task = other
      } else if (isPlaced && due !== undefined) {
        const isAsked = questions.some((it) => it.history === name && it.line === due)
        if (line === undefined || neighbourhood(seen, task) !== neighbourhood(list, task)) {
          tally.changed++
          if (line !== undefined) tally.followed++
          else if (isAsked) {
            tally.asked++
            tally.askedOfTwins += Number(hasTwin(seen, task) || hasTwin(list, task))
          } else {
            tally.dropped[standing]++
            tally.losses.push(account())
          }
        }
      }
      Object.assign(history, { isPlaced: line !== undefined }, line !== undefined && { seen: list })
    }
    return { lines, questions, taskAt }
  }

  await follower.read(print(shape, list).text)
  for (let made = 0; made < length;) {
    let view = await judge("no edit")
    // A question is often answered at once, and sometimes stays open through further edits.
    const isAnswering = chance(80)
    while (isAnswering && view.questions[0]) {
      const [{ line, history }] = view.questions
      await follower.answer(line, histories.get(history).task === view.taskAt.get(line) ? "same" : "new")
      view = await judge("an answer")
    }
    const isDoubted = (task: number) => view.questions.some(({ line }) => view.taskAt.get(line) === task)
    const free = () => list.filter(({ task, ticked }) => !ticked && !hasHistory(task) && !isDoubted(task))
    while (free().length * 2 > list.length) {
      const { task } = pick(free())
      const [name, standing] = [histories.size + 1, pick(["held", "parked", "done"] as const)]
      await follower.begin(lineOf(task), name, standing)
      histories.set(name, { task, standing, seen: list, isPlaced: true })
    }

    const story: Array<string> = []
    for (const { task, standing } of histories.values())
      if (standing === "done" && chance(15)) list = list.map((it) => (it.task === task ? { ...it, ticked: true } : it))
    let at = below(list.length)
    for (let count = chance(65) ? 1 : 2 + below(4); count > 0 && made < length; count--, made++) {
      const kinds = ["reword", "reword", "move", "insert", "duplicate", ...(shape === "checklist" ? [] : ["renumber"])]
      const kind = pick([...kinds, ...Array(list.length > 12 ? 3 : list.length > 5 ? 1 : 0).fill("delete")])
      // Edits that are made together are often made in one place.
      at = chance(40) ? Math.min(at, list.length - 1) : below(list.length)
      list = edits[kind](list, at)
      story.push(kind)
      tally.edits++
    }
    if (chance(5)) {
      story.push("the loss of the index")
      follower.loseIndex()
    }
    await follower.read(print(shape, list).text)
    const { questions, taskAt } = await judge(story.join(", "))
    const before = raised.size
    for (const { line, history } of questions) raised.add(`${history} ${taskAt.get(line)}`)
    tally.readings++
    tally.asking += Number(raised.size > before)
  }
}

const firstSeed = Number(process.env.IDENTITY_SEED ?? 1)
const editsPerList = 25

/** Each list has a seed of its own. */
export const played = async (shape: Shape, lists: number, follower: () => Follower) => {
  const tally = newTally()
  const first = firstSeed + Object.keys(shapes).indexOf(shape) * lists
  for (let seed = first; seed < first + lists; seed++) {
    await setImmediate()
    await play(shape, seed, editsPerList, follower(), tally)
  }
  return tally
}
