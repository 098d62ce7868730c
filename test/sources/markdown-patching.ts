// Reads and patches one Markdown ledger, for the tests of writing.
import * as Either from "effect/Either"
import { readMarkdownLedger } from "../../src/layers/formats/markdown/ledger.ts"
import { markdownPatcher } from "../../src/layers/formats/markdown/patch/patch.ts"
import type { LedgerEdit, NewWork, WorkChanges } from "../../src/services/domain/planning/ledger-edit.ts"
import type { SourceOptions } from "../../src/services/domain/sources/manifest.ts"

export interface Setting {
  readonly path?: string
  readonly options?: SourceOptions
}

const sourceOf = (text: string, { path = "TODO.md", options = {} }: Setting) =>
  ({ path, domain: "ledger", text, options }) as const

export const workIn = (text: string, setting: Setting = {}) =>
  Either.getOrThrow(readMarkdownLedger(sourceOf(text, setting))).work

export const tryPatch = (text: string, edit: LedgerEdit, setting: Setting = {}) => {
  const source = sourceOf(text, setting)
  return markdownPatcher({ path: source.path, files: [source], options: source.options, now: 0 }, edit)
}

const patch = (text: string, edit: LedgerEdit, setting?: Setting) => {
  const {
    files,
    unheld = [],
    keys
  } = Either.getOrThrowWith(tryPatch(text, edit, setting), ({ message }) => new Error(message))
  return { text: files[0]?.text ?? text, unheld, keys }
}

export const keyAt = (text: string, at: number, setting?: Setting) => workIn(text, setting)[at]?.external_key ?? ""

/** Changes the item at this position. */
export const update = (text: string, at: number, changes: WorkChanges, setting?: Setting) =>
  patch(text, { _tag: "Update", key: keyAt(text, at, setting), changes }, setting)

export const append = (text: string, items: ReadonlyArray<NewWork>, setting?: Setting) =>
  patch(text, { _tag: "Append", items }, setting)
