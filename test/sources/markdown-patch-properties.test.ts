import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { oneLine } from "../../src/layers/formats/markdown/syntax/text.ts"
import { widthOf } from "../../src/services/domain/text/width.ts"
import { append, keyAt, tryPatch, update, workIn } from "./markdown-patching.ts"

const runs = { seed: 20_260_101, numRuns: 20 }

const textOf = (fragments: ReadonlyArray<string>) =>
  fc.array(fc.constantFrom(...fragments), { minLength: 1, maxLength: 5 }).map((parts) => parts.join(""))

const marks = ["|", "]", "[", "<!--", "-->", "\n", "\n- [x] ", "`", "*", "_", "\\", "&amp;", "<b>", "#", " ", "a", "税"]
/** These must always be written. */
const awkward = textOf(marks).map((text) => `Fix ${text}`)
/** These may be refused. */
const misleading = textOf([
  ...marks,
  "1. ",
  "2.1 ",
  "~~",
  " (done)",
  " (depends on T1)",
  "✅ ",
  "Owner: ",
  "[P] "
]).filter((text) => text.trim() !== "")

const rows = fc
  .array(fc.record({ title: fc.constantFrom("Add tax", "打印收据", "Use `a` here"), isDone: fc.boolean() }), {
    maxLength: 3
  })
  // The last two show the file's words, whatever becomes of the others.
  .map((some) => [
    { title: "Open", isDone: false },
    ...some,
    { title: "Sweep", isDone: false },
    { title: "Lock", isDone: true }
  ])

const checklists = fc
  .tuple(rows, fc.constantFrom("- ", "* ", "1. ", "-\t"), fc.constantFrom("x", "X"), fc.boolean(), fc.boolean())
  .map(([items, bullet, tick, hasIds, nests]) =>
    items.map(
      ({ title, isDone }, at) =>
        `${nests && at === 1 ? "\t" : ""}${bullet}[${isDone ? tick : " "}] ${hasIds ? `T${at + 1} ` : ""}${title} ${at}`
    )
  )

const tables = fc
  .tuple(
    rows,
    fc.constantFrom(["todo", "done"], ["⬜ Open", "✅ Done"], ["待开始", "完成"]),
    fc.constantFrom("aligned", " ", "", "\t")
  )
  .map(([items, [open = "", done = ""], padding]) => {
    const cells = [
      ["ID", "Task", "Status", "Next"],
      ["---", "---", "---", "---"],
      ...items.map(({ title, isDone }, at) => [`T${at + 1}`, `${title} ${at}`, isDone ? done : open, "-"])
    ]
    const widthAt = (column: number) => Math.max(...cells.map((row) => widthOf(row[column] ?? "")))
    const pad = (cell: string, column: number) =>
      padding === "aligned" ? ` ${cell}${" ".repeat(widthAt(column) - widthOf(cell))} ` : padding + cell + padding
    return cells.map((row) => `|${row.map(pad).join("|")}|`)
  })

const saidBy = (text: string) =>
  workIn(text).map(({ title, status, next_action, tags, depends_on }) => ({
    title,
    status,
    next_action,
    tags,
    depends_on
  }))

describe.each([
  ["a checklist", checklists],
  ["a table", tables]
])("%s", (_, ledgers) => {
  const files = fc
    .tuple(ledgers, fc.constantFrom("\n", "\r\n"), fc.boolean(), fc.nat())
    .map(([lines, end, isTerminated, pick]) => {
      const text = ["# Till", "", ...lines].join(end) + (isTerminated ? end : "")
      return { text, at: pick % (workIn(text).length - 2) }
    })

  it("changes only the intended value, and gets its bytes back on undo", () => {
    fc.assert(
      fc.property(files, awkward, fc.constantFrom("status", "title", "next_action"), ({ text, at }, value, field) => {
        const before = saidBy(text)
        const old = before[at]
        const next = field !== "status" ? value : old?.status === "completed" ? "planned" : "completed"
        const written = update(text, at, { [field]: next })
        expect(saidBy(written.text)).toEqual(before.map((it) => (it === old ? { ...it, [field]: oneLine(next) } : it)))
        expect(update(written.text, at, { [field]: old?.[field] ?? "" }).text).toBe(text)
      }),
      { ...runs, numRuns: runs.numRuns * 2 }
    )
  })

  it("adds awkward text as text, and only adds", () => {
    fc.assert(
      fc.property(files, awkward, awkward, ({ text }, title, value) => {
        const fields = { title, summary: value, next_action: value, acceptance: [value, "Works"], tags: [value] }
        const written = append(text, [{ key: "T9", fields }]).text
        expect(written.startsWith(text)).toBe(true)
        expect(workIn(written).at(-1)).toMatchObject({
          title: oneLine(title),
          next_action: oneLine(value),
          status: "planned"
        })
      }),
      runs
    )
  })

  it("keeps a misleading title as text, or refuses it", () => {
    fc.assert(
      fc.property(files, misleading, ({ text, at }, title) => {
        const result = tryPatch(text, { _tag: "Update", key: keyAt(text, at), changes: { title } })
        if (Either.isLeft(result)) return void expect(result.left.rule).toBe("write_unverified")
        const wanted = saidBy(text).map((it, position) => (position === at ? { ...it, title: oneLine(title) } : it))
        expect(saidBy(result.right.files[0]?.text ?? "")).toEqual(wanted)
      }),
      runs
    )
  })
})
