// A note is a lasting fact about the project. Each has a file of its own, so that branches never conflict over one.
import * as Schema from "effect/Schema"
import { posix } from "node:path"
import picomatch from "picomatch"
import { hashOf } from "../hash.ts"
import { countBy } from "../organization/gaps.ts"
import { Texts } from "../sources/facts.ts"
import { slugOf } from "../text/wording.ts"

export const notesFolder = ".awr/notes"

export const Note = Schema.Struct({ id: Schema.String, text: Schema.String, paths: Texts, file: Schema.String })
export type Note = typeof Note.Type

/** Lines such as `Path: src/tax/**` may open the file. */
export const parseNote = (name: string, content: string): Note => {
  const [header = ""] = /^(?:paths?:.*(?:\r?\n|$))*/i.exec(content) ?? []
  return {
    id: /-([0-9a-f]{6})\.md$/.exec(name)?.[1] ?? name.replace(/\.md$/i, ""),
    text: content.slice(header.length).replaceAll("\r\n", "\n").trim(),
    paths: header
      .replace(/^paths?:/gim, "")
      .split(/\r?\n|,\s+/)
      .map((path) => path.trim())
      .filter(Boolean),
    file: `${notesFolder}/${name}`
  }
}

/** Names sort by date. */
export const noteFile = (text: string, paths: ReadonlyArray<string>, now: number) => ({
  name: `${[new Date(now).toISOString().slice(0, 10), slugOf(text), hashOf([text, paths]).slice(0, 6)].filter(Boolean).join("-")}.md`,
  content: `${paths.map((path) => `Path: ${path}\n`).join("")}${paths.length > 0 || /^paths?:/i.test(text) ? "\n" : ""}${text}\n`
})

const isAbout = (paths: ReadonlyArray<string>) => (note: Note) =>
  note.paths.some((pattern) => {
    const glob = pattern.replace(/^\.\/|\/$/g, "")
    const base = glob.replace(/\/?[^/]*[*?{[].*/, "")
    // Either side may be a folder or a pattern.
    const near = paths.filter(
      (path) => base === "" || `${path}/`.startsWith(`${base}/`) || base.startsWith(path.replace(/\/?(?:\*.*)?$/, "/"))
    )
    return near.some(
      (path) =>
        base === glob ||
        !posix.extname(path) ||
        path.includes("*") ||
        picomatch.isMatch(path, glob, { dot: true, basename: !glob.includes("/") })
    )
  })

export const notesAbout = (notes: ReadonlyArray<Note>, paths: ReadonlyArray<string>) => notes.filter(isAbout(paths))

const common = new Set(
  "the and for with that this from are was not use its all any add must when into have has but src".split(" ")
)

const wordsIn = (text: string) =>
  new Set(
    [...text.toLowerCase().matchAll(/(?=(\p{Script=Han}{2}))|[^\P{L}\p{Script=Han}]{3,}/gu)]
      .map(([word, pair]) => pair ?? word)
      .filter((word) => !common.has(word))
      .map((word) => word.replace(/(?<=...)(?:ing|ed|es|s)$/, ""))
  )

const most = { notes: 8, characters: 900 }

/**
 * The notes that bear on some work, best first: those about its files, those that share its rarer words, and then the
 * newest of those that are about no file in particular. `notes` are newest first.
 */
export const notesFor = (
  notes: ReadonlyArray<Note>,
  text: string,
  paths: ReadonlyArray<string>
): ReadonlyArray<Note> => {
  if (notes.length === 0) return []
  const named = text.match(/[\w.-]+(?:\/[\w.*-]+)+(?<!\.)|[\w-]+\.[a-z]{1,4}\b/g) ?? []
  const ofFiles = new Set(notesAbout(notes, [...paths, ...named]))
  const own = wordsIn(text)
  const shared = notes.map((note) =>
    [...wordsIn(`${note.text} ${note.paths.join(" ")}`)].filter((word) => own.has(word))
  )
  const counts = countBy(shared.flat(), (word) => `:${word}`)
  const ranked = notes
    .map((note, at) => ({
      note,
      score:
        Number(ofFiles.has(note)) * 100 +
        (shared[at] ?? []).reduce((sum, word) => sum + 1 / (counts[`:${word}`] ?? 1), 0)
    }))
    .filter(({ note, score }) => note.paths.length === 0 || (paths.length > 0 ? ofFiles.has(note) : score >= 0.2))
    .sort((a, b) => b.score - a.score)
  let room = most.characters
  return ranked
    .slice(0, most.notes)
    .flatMap(({ note }, at) => ((room -= note.text.length) >= 0 || at === 0 ? note : []))
}
