// Damaged copies of good input. Random bytes would stop at the first parser, short of the code around it.
import * as fc from "effect/FastCheck"

const signs = [..."\n\r\t \"'`\\|#-*&!?:,.=<>[]{}()%@/~_0aé文😀\0\u001b\u0085\u00a0\u2028\u202e\uFEFF"]
const syntax = [
  ...["\r\n", "\n\n", "\n  ", "\n- ", "\n---\n", "\n...\n", "\n# ", "\n## ", "\n```\n", "\n> ", "- [ ] ", "|-|", "**"],
  ...[
    "<!--",
    "-->",
    "<!-- awr: {",
    "{#",
    ": ",
    " #",
    "&a ",
    "*a",
    "<<: ",
    "? ",
    "!!set ",
    "|\n",
    ">-\n",
    '"""',
    "[[",
    "\\u"
  ],
  ...["\n<<<<<<< HEAD\n", "depends on ", "T1-T9", "token=", "Bearer ", "://", "%41", "&#x41;", "../", "a ", "1."]
]
const values = [
  ...["a", "1", "a-", "A_"].map((part) => part.repeat(40)),
  ...["null", "true", "0", "-1", "1.5", "1e999", ".nan", "99999999999999999999", "2026-01-01", '""', '" "', "", "~"],
  ...[
    "[]",
    "{}",
    "[[]]",
    "[null]",
    "[{}]",
    '{"a":null}',
    '[1,"a"]',
    '"\\ud800"',
    '"\\u0000"',
    "*a",
    "&a [*a]",
    "!!binary AA=="
  ],
  ...["__proto__", "constructor", "toString"].flatMap((name) => [name, `"${name}"`, `{"${name}":1}`])
]
export const fragment = fc.constantFrom(...signs, ...syntax, ...values)

const place = fc.noBias(fc.nat(1_000_000))
const insert = (text, at, piece, cut = 0) =>
  text.slice(0, at % (text.length + 1)) + piece + text.slice((at % (text.length + 1)) + cut)

const replaceOne = (pattern) => (text, at, piece) => {
  const found = [...text.matchAll(pattern)]
  const chosen = found[at % found.length]
  return chosen ? insert(text, chosen.index, piece, chosen[0].length) : text
}

const edits = {
  insert,
  word: replaceOne(/"[^"\n]*"|[\w-]+/g),
  value: replaceOne(/(?<=[:=] ).*?(?=,?$)/gm),
  line: replaceOne(/.*\n/g),
  truncate: (text, at) => text.slice(0, at % (text.length + 1)),
  copyLine: (text, at, other) => {
    const lines = text.split("\n")
    return lines.toSpliced(at % lines.length, 0, lines[other % lines.length]).join("\n")
  },
  stretch: (text, at, piece, times) => insert(text, at, piece.repeat(times))
}

/** `stretch` is how often a fragment may be repeated, which is what brings out runaway patterns and recursion. */
export const damaged = (samples, stretch) => {
  const step = (name, ...more) => fc.tuple(fc.constant(name), place, ...more)
  const edit = fc.oneof(
    { weight: 6, arbitrary: step("insert", fragment, fc.nat(6)) },
    { weight: 6, arbitrary: step("word", fragment) },
    { weight: 6, arbitrary: step("value", fc.constantFrom(...values)) },
    { weight: 3, arbitrary: step("line", fc.constantFrom("", "\n")) },
    { weight: 3, arbitrary: step("copyLine", place) },
    { weight: 1, arbitrary: step("truncate") },
    { weight: 1, arbitrary: step("stretch", fragment, fc.constantFrom(3, 70, stretch)) }
  )
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([sample, steps]) => steps.reduce((text, [name, ...args]) => edits[name](text, ...args), sample))
    .map((text) => text.toWellFormed())
}
