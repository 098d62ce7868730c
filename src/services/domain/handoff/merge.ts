// Writes a packet, keeping what an agent or a person added to its last version.
// A packet's closing comment lists the hashes of AWR's own lines, so every other line is known to be someone else's.
import { sha256 } from "../hash.ts"
import { type Draft, type SectionName, sectionNames } from "./packet.ts"
import { asField, type Packet, type PacketLine, sectionIn, titleLines } from "./parse.ts"

type Line = Omit<PacketLine, "number">
type Lines = ReadonlyArray<Line>

const stampPattern = /^<!-- awr-lines:([0-9a-f,]*) -->\s*$/
const itemMark = /^\d+[.)] +/

const markOf = (section: string, text: string) =>
  sha256(`${section}\n${text.trimEnd().replace(itemMark, "")}`).slice(0, 6)

const marksOf = (section: string, texts: ReadonlyArray<string>) =>
  texts.filter((text) => text !== "").map((text) => markOf(section, text))

/** The last one, since an earlier one is only quoted. */
export const stampIn = ({ sections }: Packet): PacketLine | undefined =>
  sections.flatMap(({ lines }) => lines).findLast(({ source }) => stampPattern.test(source))

const marksIn = (stamp: Line | undefined) => new Set(stampPattern.exec(stamp?.source ?? "")?.[1]?.split(","))

/** Every table's delimiter looks alike, so it goes with the header above it. */
const isMarked = (section: string, marks: ReadonlySet<string>) => (line: Line, at: number, lines: Lines) =>
  line.kind !== "literal" && marks.has(markOf(section, lines[line.kind === "delimiter" ? at - 1 : at]?.source ?? ""))

/** AWR writes one statement to a line, so its first characters say what it is. */
const ownLine = (text: string): Line => ({
  source: text,
  text,
  kind: text.startsWith("- ") ? "bullet" : text.startsWith("|") ? "row" : itemMark.test(text) ? "numbered" : "prose"
})

const blank = ownLine("")
const isFilled = ({ source }: Line) => source.trim() !== ""
const isItem = (line: Line | undefined) => line?.kind === "bullet" || line?.kind === "numbered"
const isIndented = (line: Line | undefined) => /^[ \t]/.test(line?.source ?? "")
const withoutOuterBlanks = (lines: Lines) => lines.slice(lines.findIndex(isFilled), lines.findLastIndex(isFilled) + 1)

/** Leaves a blank line between the two, unless the second goes on with the first's list or table. */
const joined = (above: Lines, below: Lines): Lines => {
  const [last, next] = [above.at(-1), below[0]]
  if (!last || !next || !isFilled(last)) return [...above, ...below]
  const inList = (isItem(last) || isIndented(last)) && (isItem(next) || isIndented(next))
  return [...above, ...(inList || (last.kind === "row" && next.kind === "row") ? [] : [blank]), ...below]
}

/** Numbers the items anew, each with the lines under it. Blockers go first. */
const renumbered = (lines: Lines): Lines => {
  const starts = lines.flatMap(({ kind }, at) => (kind === "numbered" ? at : []))
  const isBlocker = ([first]: Lines) => Number(first?.text.replace(itemMark, "").startsWith("**BLOCKER"))
  const withNumber = (line: Line, number: number) =>
    line.kind === "numbered" ? { ...line, source: line.source.replace(/\d+/, String(number)) } : line
  const items = starts
    .map((start, at) => lines.slice(start, starts[at + 1]))
    .sort((a, b) => isBlocker(b) - isBlocker(a))
  return withoutOuterBlanks(items.map((item, at) => item.map((line) => withNumber(line, at + 1))).reduce(joined, []))
}

/** Sections that consist of fields, where an added line with the same label replaces AWR's. */
const ofFields: ReadonlyArray<string> = ["", "Focus confirmation", "Approval boundaries"]

const mergeSection = (name: string, ours: Lines, kept: Lines, added: Lines, renewed: ReadonlyArray<string>) => {
  const labelOf = (line: Line) => (ofFields.includes(name) ? asField(line)?.label : undefined)
  const labels = new Set(ours.flatMap((line) => labelOf(line) ?? []))
  const isFree = (line: Line) => !labels.has(labelOf(line) ?? "")
  const fields = [...kept.filter((line) => !renewed.includes(labelOf(line) ?? "")), ...added]
  const replaced = ours.map((line) =>
    isFree(line) ? line : (fields.findLast((it) => labelOf(it) === labelOf(line)) ?? line)
  )
  const present = new Set([...ours, ...kept].map(({ text }) => markOf(name, text)))
  const fresh = added.filter((line) => isFree(line) && !present.has(markOf(name, line.text)))
  const lines = [withoutOuterBlanks(kept.filter(isFree)), fresh].reduce<Lines>(joined, replaced)
  return ours[0]?.kind === "numbered" ? renumbered(lines) : lines
}

interface Merge {
  readonly additions: Partial<Draft>
  readonly previous: Packet | undefined
  /** These keep nothing. The migration gate never does, since consent is not carried forward. */
  readonly reset: ReadonlyArray<SectionName>
  /** A title belongs to one conversation, so that of another is not carried into this one's packet. */
  readonly keepsTitle: boolean
}

export const renderPacket = (
  draft: Draft,
  { additions, previous = { text: "", sections: [] }, reset, keepsTitle }: Merge
): string => {
  const stamp = stampIn(previous)
  const stamped = marksIn(stamp)
  const title: Lines = titleLines(previous)
  const renewed = [
    "generated",
    "workspace",
    "revision",
    ...(keepsTitle ? [] : ["previous task", "previous task title"])
  ]
  const theirLines = (name: string, lines: Lines, marks: ReadonlySet<string>) => {
    const isOurs = isMarked(name, marks)
    return lines.filter((line, at) => line !== stamp && !title.includes(line) && !isOurs(line, at, lines))
  }

  const names = ["", ...sectionNames] as const
  const written = names.map((name) => {
    const isReset = name === "Migration gate" || reset.some((it) => it === name)
    const earlier = isReset ? [] : previous.sections.flatMap((it) => (it.name === name ? it.lines : []))
    const kept = theirLines(name, earlier, new Set([...stamped, ...marksOf(name, draft[name])]))
    const heading = sectionIn(previous, name)?.heading ?? [ownLine(`## ${name}`)]
    const body = mergeSection(name, draft[name].map(ownLine), kept, (additions[name] ?? []).map(ownLine), renewed)
    return name ? [...heading, blank, ...body] : body
  })
  const foreign = previous.sections
    .filter(({ name }) => !names.some((known) => known === name))
    .map(({ name, heading, lines }) => joined(heading, withoutOuterBlanks(theirLines(name, lines, new Set()))))
  const closing = ownLine(`<!-- awr-lines:${names.flatMap((name) => marksOf(name, draft[name])).join(",")} -->`)

  // A kept line has its own ending. AWR's lines follow the file's first.
  const ending = /\r?\n/.exec(previous.text)?.[0] ?? "\n"
  return [...written.slice(0, -1), ...foreign, ...written.slice(-1), [closing]]
    .map((lines) => lines.map(({ source }) => (/[\r\n]$/.test(source) ? source : source + ending)).join(""))
    .join(ending)
}

const mayDrift: ReadonlyArray<SectionName> = [
  "Objective",
  "Global plan",
  "Constraints",
  "Current state",
  "Decisions",
  "Changes",
  "Validation",
  "Risks and open questions"
]

/** What AWR would say now that it did not say then, and the reverse. */
export const packetDrift = (draft: Draft, packet: Packet) => {
  const stamped = marksIn(stampIn(packet))
  return mayDrift.flatMap((section) => {
    const present = new Set(marksOf(section, draft[section]))
    const was = (sectionIn(packet, section)?.lines ?? [])
      .filter(isMarked(section, new Set([...stamped].filter((mark) => !present.has(mark)))))
      .map(({ source }) => source.trimEnd())
    const now = draft[section].filter((text) => !stamped.has(markOf(section, text)))
    return was.length + now.length > 0 ? [{ section, was, now }] : []
  })
}
