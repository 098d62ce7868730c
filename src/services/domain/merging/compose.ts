// The merged text that takes one side wherever the two cannot both be had.
import { diffArrays } from "diff"
import * as Option from "effect/Option"
import { mergeValue, mergeWords, withLaterStamp } from "./lines.ts"
import { indentOf, type Item, mapThree, type Part, type Side, type Three, type Version } from "./versions.ts"

export interface Plan {
  readonly items: Three<Item | undefined>
  /** The smallest piece that may come from one side. */
  readonly unit: "word" | "line" | "item"
  readonly disputed: ReadonlyArray<string>
}

export interface Line {
  readonly text: string
  /** The ID of the innermost item that it belongs to. */
  readonly owner?: string | undefined
  readonly isFirst?: boolean
}

/** `name` is what an item, its first line or a `label: value` line is known by while its text changes. */
type Named = Part & { readonly name: string | undefined }

const labelOf = ({ item, text }: Part) => (item ? undefined : /^[\s>*_"-]*[\p{L}\w ]{1,30}[*"]*:/u.exec(text)?.[0])

const named = (versions: Three<ReadonlyArray<Part>>, isItem: boolean): Three<Array<Named>> => {
  const repeated = new Set(
    Object.values(versions).flatMap((parts) => {
      const seen = new Set<string | undefined>()
      return parts.map(labelOf).filter((label) => seen.size === seen.add(label).size)
    })
  )
  const nameOf = (part: Part, at: number) =>
    part.item?.id ?? (isItem && at === 0 ? "first" : repeated.has(labelOf(part)) ? undefined : labelOf(part))
  return mapThree(versions, (parts) => parts.map((part, at) => ({ ...part, name: nameOf(part, at) })))
}

const isSame = (a: Named, b: Named) => a.name === b.name && (a.name !== undefined || a.text === b.text)

/** What became of each part of the base, and what was put before it. */
const align = (base: Array<Named>, side: Array<Named>) => {
  const kept = new Map<number, Named & { readonly isGuess?: boolean }>()
  const added = Array.from({ length: base.length + 1 }, (): Array<Named> => [])
  let [at, place, replaced]: [number, number, Array<number>] = [0, 0, []]
  for (const change of diffArrays(base, side, { comparator: isSame })) {
    const isGuess = replaced.length !== change.value.filter(({ name }) => name === undefined).length
    for (const part of change.value) {
      if (change.removed) {
        if (part.name === undefined) replaced.push(at)
        at += 1
      } else if (!change.added) {
        kept.set(at, part)
        ;[at, place, replaced] = [at + 1, at + 1, []]
      } else {
        const old = part.name === undefined ? replaced.shift() : undefined
        if (old === undefined) added[place]?.push(part)
        else kept.set(old, { ...part, isGuess })
        place = old === undefined ? place : old + 1
      }
    }
  }
  return { kept, added, byName: new Map(side.map((part) => [part.name, part])) }
}

/** A part of the item above must stay next to it, and a new heading must not adopt the other side's item. */
const closeness = ([first]: ReadonlyArray<Named>) =>
  first === undefined ? 0 : indentOf(first.text) * 4 + (first.item ? (first.item.fact.parent ? 2 : 1) : 0)

/** What both sides put in one place. What they share, such as a heading or a bracket, is said once. */
const interleave = (ours: Array<Named>, theirs: Array<Named>): ReadonlyArray<Named> => {
  if (ours.length === 0 || theirs.length === 0) return [...ours, ...theirs]
  const [first, second] = closeness(theirs) > closeness(ours) ? [theirs, ours] : [ours, theirs]
  const sharesAll =
    [...ours, ...theirs].some(({ item }) => item) ||
    ours.every((part, at) => theirs[at] === undefined || isSame(part, theirs[at]))
  const comparator = (a: Named, b: Named) =>
    !a.item && isSame(a, b) && (sharesAll || a.name !== undefined || a.text.trim() === "]")
  return diffArrays(first, second, { comparator }).flatMap(({ value }) => value)
}

/** The blank lines before an item depend on whether another item stands above it. */
const gapFinder = (versions: Three<ReadonlyArray<Named>>) => {
  const signs = (part: Named, above: Named | undefined) => {
    const kinds = `${above && !above.item} ${!part.item}`
    return [`${kinds} ${part.name ?? part.text}`, kinds]
  }
  const gaps = mapThree(
    versions,
    (parts) => new Map(parts.flatMap((part, at) => signs(part, parts[at - 1]).map((sign) => [sign, part.gap] as const)))
  )
  const gapBy = (sign: string) => {
    const found = mapThree(gaps, (known) => known.get(sign))
    return Option.getOrUndefined(mergeValue(found)) ?? found.ours ?? found.theirs
  }
  return (part: Named, above: Named | undefined) => {
    if (!part.item) return part.gap
    return signs(part, above).map(gapBy).find(Boolean) ?? (above?.item?.parts.length === 1 ? [] : part.gap)
  }
}

export const compose = (versions: Three<Version>, plans: ReadonlyMap<string, Plan>, side: Side): Array<Line> => {
  const lines: Array<Line> = []
  const placed = new Set<string>()
  /** It stands where this side has it, wherever the other side has moved it. */
  const isPinned = ({ id }: Item) => {
    const plan = plans.get(id)
    return plan?.unit === "item" || plan?.disputed.some((field) => field === "section" || field === "parent")
  }

  const mergeParts = (parts: Three<ReadonlyArray<Part>>, owner?: string, unit: Plan["unit"] = "line") => {
    const all = named(parts, owner !== undefined)
    const [ours, theirs] = [align(all.base, all.ours), align(all.base, all.theirs)]
    const olds = new Map(all.base.map((part) => [part.name, part]))
    const gapOf = gapFinder(all)
    const written = new Set<string | undefined>()
    let above: Named | undefined
    const begin = (part: Named) => {
      for (const text of gapOf(part, above)) lines.push({ text, owner: part.item?.id ?? owner })
      above = part
    }

    const putLine = (part: Named, versions: Three<(Part & { isGuess?: boolean }) | undefined>) => {
      const texts = withLaterStamp(mapThree(versions, (version) => version?.text))
      const { base, ours, theirs } = texts
      // Only an item's first line, a row, or a line with a box or a list holds more than one value.
      const holdsMore = part.name === "first" || /[[|]/.test(base ?? "")
      const byWords = unit === "word" && holdsMore && !versions.ours?.isGuess && !versions.theirs?.isGuess
      const text = mergeValue(texts).pipe(
        Option.orElse(() => (byWords && base && ours && theirs ? mergeWords({ base, ours, theirs }) : Option.none())),
        Option.getOrElse(() => texts[side])
      )
      if (text === undefined) return
      const gap = Option.getOrElse(mergeValue(mapThree(versions, (version) => version?.gap)), () => part.gap)
      begin({ ...part, gap: gap ?? part.gap })
      lines.push({ text, owner, isFirst: part.name === "first" })
    }

    const putItem = (part: Named, item: Item) => {
      const { id } = item
      const plan = plans.get(id)
      if (!plan || placed.has(id)) return
      const { items } = plan
      const isWhole = plan.unit === "item"
      if (isWhole || unit === "item" ? !items[side] : items.base && !(items.ours && items.theirs)) return
      if (isPinned(item) && item !== items.base && item !== items[side]) return
      placed.add(id)
      begin(part)
      const only =
        isWhole || unit === "item" ? items[side] : items.ours && items.theirs ? undefined : (items.ours ?? items.theirs)
      const own = mapThree(items, (version) => (only ?? version)?.parts ?? [])
      mergeParts(own, id, isWhole || unit === "item" ? "item" : plan.unit)
    }

    const put = (part: Named) => {
      const { name, item } = part
      if (item) return putItem(part, item)
      if (name === undefined) return putLine(part, { base: undefined, ours: part, theirs: part })
      if (written.size === written.add(name).size) return
      putLine(part, { base: olds.get(name), ours: ours.byName.get(name), theirs: theirs.byName.get(name) })
    }

    for (let at = 0; at <= all.base.length; at++) {
      interleave(ours.added[at] ?? [], theirs.added[at] ?? []).forEach(put)
      const base = all.base[at]
      if (!base) break
      const { name, item } = base
      const hasMoved = (which: Side) => {
        const { kept, byName } = which === "ours" ? ours : theirs
        return !kept.has(at) && (item ? plans.get(item.id)?.items[which] !== undefined : byName.has(name))
      }
      if (name === undefined) putLine(base, { base, ours: ours.kept.get(at), theirs: theirs.kept.get(at) })
      else if (!(item && isPinned(item) ? [side] : (["ours", "theirs"] as const)).some(hasMoved)) put(base)
    }
  }

  mergeParts(mapThree(versions, ({ parts }) => parts))
  const tail = Option.getOrElse(mergeValue(mapThree(versions, ({ tail }) => tail)), () => versions.ours.tail)
  return [...lines, ...tail.map((text) => ({ text }))]
}
