// What a task's text points to. Whether anything is there is for the documents to say.
import { escapeRegExp } from "../text/wording.ts"
import { type Label, labelsCitedIn } from "./labels.ts"

export interface Link {
  /** As written. Empty for the list's own file. */
  readonly path: string
  readonly anchor: string | undefined
}

export interface References {
  readonly links: ReadonlyArray<Link>
  readonly labels: ReadonlyArray<Label>
}

export const isMarkdown = (path: string) => /\.(?:md|markdown|mdx)$/i.test(path)

const longestText = 32_000

const decoded = (text: string) => {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

const linkTo = (target: string): ReadonlyArray<Link> => {
  if (/^(?:[a-z][a-z\d+.-]*:|\/\/)/i.test(target)) return []
  const [path = "", anchor] = target.split("#").map(decoded)
  return isMarkdown(path) || (path === "" && anchor) ? [{ path, anchor: anchor || undefined }] : []
}

const targets = new RegExp(
  [
    /\]\(\s*(?:<(?<angled>[^<>\n]+)>|(?<inline>(?:[^\s()]|\([^\s()]*\))+))/,
    /\[(?<name>[^[\]\n]{1,100})\](?![(:])/,
    /`(?<span>[^`\s]+\.(?:md|markdown|mdx)(?:#[^`\s]+)?)`/,
    /\((?<anchor>#\p{L}[\p{L}\p{N}_-]*)\)/u,
    // Matched only so that its tail is not taken for a path.
    /\b[a-z]{2,10}:\/\/[^\s)]+/,
    /(?<![\w./-])(?<bare>[\w./-]+\.(?:md|markdown|mdx)\b(?:#[\p{L}\p{N}_%-]+(?:\.\d+)*)?)/u
  ]
    .map(({ source }) => source)
    .join("|"),
  "giu"
)

/** The target of `[text][name]`. */
const definitionOf = (name: string, file: string) =>
  new RegExp(String.raw`^ {0,3}\[${escapeRegExp(name)}\]:\s*<?([^\s>]+)`, "im").exec(file)?.[1]

/** `design.md §3.1` is read as `design.md#3.1`. */
const withSectionAnchors = (text: string) =>
  text.replace(/\.md([`)]?),? ?(?:§|section |第) ?(\d+(?:\.\d+)*)/gi, ".md#$2$1 ")

const linksIn = (text: string, file: string) => {
  const definitions = file.match(/^ {0,3}\[[^[\]\n]+\]:.*/gm)?.join("\n") ?? ""
  const isPath = (bare: string) => /[/#]/.test(bare)
  return [...withSectionAnchors(text).matchAll(targets)].flatMap(
    ({ groups: { angled, inline, name, span, anchor, bare } = {} }) =>
      linkTo(
        angled ??
          inline ??
          span ??
          anchor ??
          (name && (definitionOf(name, definitions) ?? name.replace(/^Source: |^#.*/i, ""))) ??
          // "Update README.md" names a file to change, not one to read.
          (bare !== undefined && isPath(bare) ? bare : "")
      )
  )
}

/** `file` is the text of the list, which may define link names. */
export const referencesIn = (texts: ReadonlyArray<string>, file = ""): References => {
  const text = texts
    .map((part) => part.slice(0, longestText).replace(/^[ \t]*(```|~~~)[^]*?^[ \t]*\1/gm, ""))
    .join("\n")
    .slice(0, longestText)
  return { links: linksIn(text, file), labels: labelsCitedIn(text.replace(/\]\([^\s)]*|:\/\/\S+/g, " ")) }
}

/** The ID in a key, without the prefix of its source or its section. */
export const citedIdIn = (key: string) => key.split(/[/:#]/).at(-1) ?? key

/** Whether a heading is about this task. A bare number needs the word "task" or the title beside it. */
export const headingCarries = (id: string, title: string) => {
  const whole = String.raw`(?<![A-Za-z\d]|[A-Za-z\d][.-])${escapeRegExp(id)}(?![A-Za-z\d]|[.-]\d)`
  const opens = new RegExp(String.raw`^[^\p{L}\p{N}]*(?:(?:task|任务) ?#?)?${whole}`, "iu")
  const asTask = new RegExp(String.raw`(?:\btask ?#?|任务 ?|\s#)${escapeRegExp(id)}(?![A-Za-z\d]|[.-]\d)`, "i")
  const anywhere = new RegExp(whole)
  return (heading: string) => {
    if (!/\p{L}/u.test(id)) return asTask.test(heading) || (opens.test(heading) && heading.includes(title))
    if (!/\d/.test(id)) return opens.test(heading) && new RegExp(`${whole}[\`*\\]]*\\s*(?:[:：–—]|- |$)`).test(heading)
    // "Phase 2 (T-10 to T-14)" is about several.
    return opens.test(heading) || (anywhere.test(heading) && labelsCitedIn(heading).length <= 1)
  }
}
