import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { expect } from "vitest"
import { keysOf, projectWith } from "./project.ts"

export const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1)
export const tokensOf = (value) => countTokens(JSON.stringify(value))
/** Characters so rare that nearly every byte is a token. */
export const rare = (seed, length) =>
  String.fromCodePoint(...numbers(length).map((at) => 0x20000 + seed * 97 + at * 13))

export const summary = async (project, ...args) => {
  const { stdout, out } = await project.run(...args, "--response-view", "summary", "--json")
  expect(countTokens(stdout)).toBeLessThan(2000)
  return out
}

export const checklist = (titleOf) =>
  projectWith({
    "specs/003-seasonal-menu-and-online-orders/tasks.md": numbers(60)
      .map((n) => `- [ ] Loaf ${n} ${titleOf(n)}\n`)
      .join("")
  })

export const expectWholePaging = async (titleOf) => {
  const project = await checklist(titleOf)
  const all = keysOf((await project.json("work", "list", "--limit", "100")).items)
  for (const [args, flag, read] of [
    [["ready", "--limit", "100"], "--offset", (it) => [it.ready, it.ready_total, it.next_offset]],
    [["status", "--queue", "ready"], "--offset", (it) => [it.ready, it.ready_count, it.next_offsets.ready]],
    [["work", "list"], "--cursor", (it) => [it.items, it.total, it.next_cursor]],
    [["search", "--type", "work"], "--offset", (it) => [it.hits, it.total, it.next_offset]]
  ]) {
    const seen = []
    for (let from = 0; from !== null;) {
      const [rows, total, next] = read(await summary(project, ...args, flag, `${from}`))
      expect(total).toBe(60)
      seen.push(...keysOf(rows))
      from = next ?? null
    }
    expect(seen).toEqual(all)
  }
}
