import ignore, { type Ignore } from "ignore"

export type IgnoreRules = Ignore

export const noIgnoreRules = (): IgnoreRules => ignore({ ignorecase: false, allowRelativePaths: true })

const fromRoot = (folder: string, line: string) => {
  const negation = line.startsWith("!") ? "!" : ""
  const pattern = line.slice(negation.length)
  const anchored = pattern.trimEnd().slice(0, -1).includes("/")
  return `${negation}/${folder.replace(/[\\*?[\]]/g, "\\$&")}${anchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`
}

/**
 * Adds the ignore file of `folder`, which is empty for the root and otherwise ends in a slash.
 * Its patterns join the outer ones in one list, since only then can they take back a folder that those ignore.
 */
export const withIgnoreFile = (outer: IgnoreRules, folder: string, text: string): IgnoreRules => {
  const patterns = text.split(/\r?\n/).filter((line) => !/^(#|[!/\s]*$)/.test(line))
  return noIgnoreRules()
    .add(outer)
    .add(folder === "" ? patterns : patterns.map((line) => fromRoot(folder, line)))
}
