// A command's output, as it is shown.
import { stripVTControlCharacters } from "node:util"
import { withholdCredentials } from "../secrets/screen.ts"

export const endOf = (output: string, most: { readonly lines: number; readonly characters: number }) =>
  withholdCredentials(stripVTControlCharacters(output))
    .trimEnd()
    .split(/\r\n|\r|\n/)
    .slice(-most.lines)
    .join("\n")
    .slice(-most.characters)
    .toWellFormed()

/** So that none of it can pass for AWR's own words. */
export const quotedOutput = (output: string) => output.replace(/^/gm, "| ")
