// Backlog.md compares the numbers in its IDs by value, so `task-7` is also `BACK-007`.
import type { Facts } from "./facts.ts"

const withoutZeros = (key: string) => key.replace(/(?<=-)[\d.]+$/, (number) => number.replace(/\b0+(?=\d)/g, ""))

/** Spells each link as its task spells its own ID. No file alone can tell how that is. */
export const withBacklogLinks = (facts: Facts): Facts => {
  const keys = new Set(facts.work.map(({ external_key }) => external_key))
  const spellings = new Map([...keys].map((key) => [withoutZeros(key), key]))
  const spelled = (key: string) => (keys.has(key) ? key : (spellings.get(withoutZeros(key)) ?? key))
  const work = facts.work.map((item) => ({
    ...item,
    parent: item.parent && spelled(item.parent),
    depends_on: [...new Map(item.depends_on.map((link) => [spelled(link.key), link]))].map(([key, link]) => ({
      ...link,
      key
    }))
  }))
  return { ...facts, work }
}

export const looksLikeBacklogId = (name: string) => /^[a-z]+-\d+(\.\d+)*$/i.test(name)

/** `task-` stands for whichever prefix the project has chosen. */
export const namesBacklogTask = (name: string, key: string) => {
  const id = withoutZeros(key.toUpperCase())
  return [id, id.replace(/^(?!DRAFT-)[A-Z]+-/, "TASK-")].includes(withoutZeros(name.toUpperCase()))
}
