// The facts of a source's files as one whole: repeated keys, and links from one file to another.
import { posix } from "node:path"
import type { Diagnostic, Facts, Place, WorkFact } from "../../../services/domain/sources/facts.ts"

export const joinFacts = (parts: ReadonlyArray<Facts>): Facts => ({
  work: parts.flatMap(({ work }) => work),
  goals: parts.flatMap(({ goals }) => goals),
  plans: parts.flatMap(({ plans }) => plans),
  rules: parts.flatMap(({ rules }) => rules),
  decisions: parts.flatMap(({ decisions }) => decisions),
  warnings: parts.flatMap(({ warnings }) => warnings)
})

/** The first record keeps a key. A later one is left out, with a warning. */
export const withoutRepeats = (facts: Facts): Facts => {
  const repeats: Array<Diagnostic> = []
  const distinct = <Fact extends { readonly external_key: string; readonly place: Place }>(
    list: ReadonlyArray<Fact>
  ) => {
    const seen = new Map<string, Place>()
    return list.filter(({ external_key, place }) => {
      const first = seen.get(external_key)
      if (!first) return seen.set(external_key, place)
      repeats.push({
        rule: "duplicate_key",
        message: `This is not read: the key ${external_key} is already used at ${first.file ? `${first.file}:` : "line "}${first.start_line}.`,
        repair: "Give one of the two another ID.",
        file: place.file,
        line: place.start_line
      })
      return false
    })
  }
  return {
    work: distinct(facts.work),
    goals: distinct(facts.goals),
    plans: distinct(facts.plans),
    rules: distinct(facts.rules),
    decisions: distinct(facts.decisions),
    warnings: [...repeats, ...facts.warnings]
  }
}

/** Letter case, leading zeros and the marks of a link do not count. */
const folded = (name: string) =>
  name
    .toLowerCase()
    .replace(/^[#[]+|\]+$|\.md$/g, "")
    .replace(/(?<!\d)0+(?=\d)/g, "")

const namesOf = ({ external_key, title }: WorkFact) => {
  const id = posix.basename(external_key)
  const [numbered, number] = /^(?:[a-z]+[-_]?)?(\d+(?:\.\d+)*)(?=$|[-_ ])/i.exec(id) ?? []
  return [external_key, id, title, numbered, number].flatMap((name) => (name ? folded(name) : []))
}

/** Spells each link as its item spells its own key. No file alone can tell how that is. */
export const withLinksResolved = (facts: Facts): Facts => {
  const keys = new Set(facts.work.map(({ external_key }) => external_key))
  const links = facts.work.flatMap(({ parent, depends_on }) => [
    ...depends_on.map(({ key }) => key),
    ...(parent ? [parent] : [])
  ])
  if (links.every((key) => keys.has(key))) return facts

  const owners = new Map<string, string | undefined>()
  for (const work of facts.work.filter(({ archived }) => !archived)) {
    for (const name of new Set(namesOf(work))) owners.set(name, owners.has(name) ? undefined : work.external_key)
  }
  const spelled = (key: string) => (keys.has(key) ? key : (owners.get(folded(key)) ?? key))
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
