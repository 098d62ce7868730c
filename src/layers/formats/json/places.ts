// A JSON document, with the lines that each of its objects spans.
import * as Either from "effect/Either"
import { visit } from "jsonc-parser/lib/esm/main.js"
import type { Diagnostic, Place } from "../../../services/domain/sources/facts.ts"
import { pointerStep } from "../adapter.ts"

// The package's main file hides its imports from a bundler; this one does not.

export type JsonPath = ReadonlyArray<string | number>

const pointerOf = (path: JsonPath) => path.map((step) => `/${pointerStep(String(step))}`).join("")

export const parsePlaced = (text: string) => {
  const places = new Map<string, Place>()
  const open: Array<Omit<Place, "end_line">> = []
  let faultLine: number | undefined
  const placeOf = (path: JsonPath): Place =>
    places.get(pointerOf(path)) ?? { pointer: pointerOf(path), start_line: 1, end_line: 1 }
  return Either.try({
    try: () => {
      visit(
        text,
        {
          onObjectBegin: (_offset, _length, line, _column, path) => {
            open.push({ pointer: pointerOf(path()), start_line: line + 1 })
          },
          onObjectEnd: (_offset, _length, line) => {
            const start = open.pop()
            if (start) places.set(start.pointer, { ...start, end_line: line + 1 })
          },
          onError: (_code, _offset, _length, line) => {
            faultLine ??= line + 1
          }
        },
        { disallowComments: true }
      )
      const value: unknown = JSON.parse(text)
      return { value, placeOf }
    },
    catch: (error): Diagnostic => ({
      rule: "json_syntax",
      message: error instanceof RangeError ? "The JSON nests too deeply." : "The file is not valid JSON.",
      repair: "Correct it, or restore it from version control.",
      line: faultLine ?? 1
    })
  })
}
